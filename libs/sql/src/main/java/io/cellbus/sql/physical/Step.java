package io.cellbus.sql.physical;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A node of a plan that is being drafted. It still has every column, and each input is a filter and a projection of
 * another step. Equal steps are one object.
 */
final class Step {
    /** Greater than those of its inputs. */
    final int number;

    /** Only its kind is set. A join's columns are numbered across both inputs. */
    final PlanNode shape;

    final List<Relation> inputs;
    final Facts facts;

    Step(int number, PlanNode shape, List<Relation> inputs, Facts facts) {
        this.number = number;
        this.shape = shape;
        this.inputs = inputs;
        this.facts = facts;
    }

    Term column(int index) {
        return Terms.input(index, facts.types().get(index));
    }

    /** Its first so many columns. */
    Relation columns(int count) {
        return select(IntStream.range(0, count));
    }

    Relation select(IntStream columns) {
        return new Relation(this, List.of(), columns.mapToObj(this::column).toList());
    }

    /** So many of its first columns, and then all from an index on. That hides those that were added for its use. */
    Relation columnsAround(int count, int from) {
        return select(IntStream.concat(IntStream.range(0, count), IntStream.range(from, facts.width())));
    }

    Optional<TimeRole> roleOf(Term term) {
        return term.hasInput()
                ? Optional.ofNullable(facts.times().get(term.getInput().getIndex()))
                : Optional.empty();
    }

    /** The inputs whose columns come first in its rows. A union's are not side by side, so it has none. */
    List<Relation> passedOn() {
        return switch (shape.getKindCase()) {
            case AGGREGATE, UNION -> List.of();
            case JOIN -> JoinSteps.givesRight(shape.getJoin().getKind()) ? inputs : inputs.subList(0, 1);
            default -> inputs;
        };
    }

    boolean waitsForWatermark() {
        return switch (shape.getKindCase()) {
            case WINDOW, OVER -> true;
            case AGGREGATE ->
                shape.getAggregate().hasWindowing()
                        || shape.getAggregate().getClosing().hasWindowEnd();
            case JOIN -> shape.getJoin().hasInterval();
            case TOP ->
                shape.getTop().hasEventTime() || shape.getTop().getClosing().hasWindowEnd();
            default -> false;
        };
    }
}
