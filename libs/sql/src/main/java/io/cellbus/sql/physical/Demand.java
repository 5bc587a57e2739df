package io.cellbus.sql.physical;

import com.google.common.collect.Iterables;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The fields of each step that the result depends on. A field is a column, or a path or a header within a
 * column that comes straight from a scan: the scan can find that as it reads the message, and no step need carry the rest.
 */
final class Demand {
    private static final Comparator<Term> BY_COLUMN = Comparator.comparingInt(Demand::columnOf);

    private final Sources sources;
    private final NavigableMap<Step, Set<Term>> fields = new TreeMap<>(Comparator.comparingInt(step -> step.number));
    private final Set<Step> timed = new HashSet<>();

    /** Where a step's column comes from, as a term over the step that is read by one of its inputs. */
    record Origin(int input, Term value) {}

    Demand(Sources sources, Relation result, boolean bounded) {
        this.sources = sources;
        want(result, result.values());
        for (Step step = result.step(); step != null; step = fields.lowerKey(step)) {
            for (int input = 0; input < step.inputs.size(); input++) {
                want(step.inputs.get(input), supplied(step, input));
                if (!bounded && (step.waitsForWatermark() || timed.contains(step))) {
                    timed.add(step.inputs.get(input).step());
                }
            }
        }
    }

    /** Each after its inputs. */
    Set<Step> steps() {
        return fields.keySet();
    }

    List<Term> fields(Step step) {
        return Objects.requireNonNull(fields.get(step)).stream()
                .sorted(BY_COLUMN)
                .toList();
    }

    /** Whether a later step waits for its watermark. */
    boolean isTimed(Step step) {
        return timed.contains(step);
    }

    /** What an input must give the step: the columns that it names, and the fields that it passes on. */
    List<Term> supplied(Step step, int input) {
        if (step.shape.hasUnion()) {
            return fields(step).stream().map(step.inputs.get(input)::resolve).toList();
        }
        List<Origin> origins = new ArrayList<>();
        new Renumbering(column -> {
                    origins.add(named(step, column));
                    return column;
                })
                .apply(step.shape, 0);
        fields(step).forEach(field -> passed(step, field).ifPresent(origins::add));
        return origins.stream()
                .filter(origin -> origin.input() == input)
                .map(Origin::value)
                .distinct()
                .toList();
    }

    /** Of a column that the step's shape names. */
    static Origin named(Step step, int column) {
        int leftWidth = step.inputs.getFirst().width();
        return column < leftWidth
                ? new Origin(0, step.inputs.getFirst().value(column))
                : new Origin(1, step.inputs.get(1).value(column - leftWidth));
    }

    /** Empty for a field that the step makes itself. */
    static Optional<Origin> passed(Step step, Term field) {
        int offset = 0;
        for (int input = 0; input < step.passedOn().size(); input++) {
            Relation relation = step.inputs.get(input);
            int first = offset;
            offset += relation.width();
            if (columnOf(field) < offset) {
                return Optional.of(
                        new Origin(input, relation.resolve(Terms.renumber(field, column -> column - first))));
            }
        }
        return Optional.empty();
    }

    static int columnOf(Term field) {
        return field.hasInput() ? field.getInput().getIndex() : columnOf(field.getArguments(0));
    }

    /** Replaces each field in a term over the step's columns. */
    Term replaceFields(Step step, Term term, UnaryOperator<Term> replacement) {
        if (term.hasInput()
                || scanned(step, term)
                        .flatMap(column -> sources.within(column, term))
                        .isPresent()) {
            return replacement.apply(term);
        }
        Term.Builder replaced = term.toBuilder().clearArguments();
        term.getArgumentsList().forEach(argument -> replaced.addArguments(replaceFields(step, argument, replacement)));
        return replaced.build();
    }

    /** The source's column of JSON at the root of a chain of casts and paths, if it has come this far unchanged. */
    private Optional<SourceColumn> scanned(Step step, Term term) {
        if (term.hasCast() || term.hasPath()) {
            return scanned(step, term.getArguments(0));
        }
        if (term.getInput().getType() != Term.Type.JSON) {
            return Optional.empty();
        }
        if (step.shape.hasScan()) {
            return Optional.of(
                    sources.get(step.shape.getScan().getSource()).columns().get(columnOf(term)));
        }
        return passed(step, term)
                .filter(origin -> origin.value().hasInput())
                .flatMap(origin -> scanned(step.inputs.get(origin.input()).step(), origin.value()));
    }

    private void want(Relation relation, List<Term> values) {
        Set<Term> wanted = fields.computeIfAbsent(relation.step(), _ -> new LinkedHashSet<>());
        for (Term term : Iterables.concat(relation.conditions(), values)) {
            replaceFields(relation.step(), term, field -> {
                wanted.add(field);
                return field;
            });
        }
    }
}
