package io.cellbus.sql.physical;

import io.cellbus.api.stored.CalcNode;
import io.cellbus.api.stored.Closing;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import io.cellbus.expr.vector.ExpressionLimits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The steps of one plan so far. It shares equal ones, and merges filters and projections into their consumers. */
final class Draft {
    static final Closing AT_END = Closing.newBuilder().setAtEnd(true).build();

    /** Merging computes a value again wherever it is read. That is cheaper than a node only while it is little. */
    private static final int MOST_REPEATED_TERMS = 16;

    private static final int MOST_MERGED_TERMS = ExpressionLimits.TERMS_BESIDES_LITERALS / 4;
    private static final int MOST_MERGED_DEPTH = ExpressionLimits.DEPTH / 2;

    final boolean bounded;
    private final Map<Identity, Step> steps = new HashMap<>();

    private record Identity(PlanNode shape, List<Relation> inputs, List<Term.Type> types) {}

    Draft(boolean bounded) {
        this.bounded = bounded;
    }

    Step add(PlanNode.Builder kind, List<Relation> inputs, Facts facts) {
        PlanNode shape = kind.build();
        int number = steps.size();
        return steps.computeIfAbsent(
                new Identity(shape, inputs, facts.types()), _ -> new Step(number, shape, inputs, facts));
    }

    Relation project(Relation input, List<Term> values) {
        Relation base = readyFor(input, values);
        return new Relation(
                base.step(),
                base.conditions(),
                values.stream().map(base::resolve).toList());
    }

    Relation filter(Relation input, List<Term> conditions) {
        if (conditions.isEmpty()) {
            return input;
        }
        Relation base = readyFor(input, conditions);
        List<Term> all = Stream.concat(
                        base.conditions().stream(), conditions.stream().map(base::resolve))
                .distinct()
                .toList();
        return new Relation(base.step(), all, base.values());
    }

    /** The input, computed by a node of its own if these terms should not be merged with it. */
    private Relation readyFor(Relation input, List<Term> terms) {
        boolean plain = input.conditions().isEmpty() && input.values().stream().allMatch(Term::hasInput);
        if (plain || terms.stream().allMatch(Term::hasInput) || merges(input, terms)) {
            return input;
        }
        Relation whole = input.withClocks();
        return add(PlanNode.newBuilder().setCalc(CalcNode.getDefaultInstance()), List.of(whole), whole.facts())
                .columns(input.width());
    }

    private static boolean merges(Relation input, List<Term> terms) {
        // The evaluator refuses a constant that does not suit its place, where a column gives NULL.
        if (terms.stream()
                .filter(term -> !term.hasInput())
                .flatMapToInt(Terms::columns)
                .anyMatch(column ->
                        Terms.columns(input.values().get(column)).findAny().isEmpty())) {
            return false;
        }
        long[] sizes = input.values().stream()
                .mapToLong(value -> Terms.size(value, _ -> 1))
                .toArray();
        long merged = terms.stream()
                .mapToLong(term -> Terms.size(term, column -> sizes[column]))
                .sum();
        long apart = terms.stream().mapToLong(term -> Terms.size(term, _ -> 1)).sum()
                + terms.stream()
                        .flatMapToInt(Terms::columns)
                        .distinct()
                        .mapToLong(column -> sizes[column] - 1)
                        .sum();
        long filtering = input.conditions().stream()
                .mapToLong(term -> Terms.size(term, _ -> 1))
                .sum();
        return merged - apart <= MOST_REPEATED_TERMS
                && merged + filtering <= MOST_MERGED_TERMS
                && deepest(terms) + Math.max(deepest(input.values()), deepest(input.conditions())) <= MOST_MERGED_DEPTH;
    }

    private static int deepest(List<Term> terms) {
        return terms.stream().mapToInt(Terms::depth).max().orElse(0);
    }

    /** In a bounded plan, the rows that are left at the end, with no retractions. */
    Relation settled(Relation input) {
        if (!bounded || !input.updating()) {
            return input;
        }
        TopNode.Builder all = TopNode.newBuilder()
                .setRanking(TopNode.Ranking.ROW_NUMBER)
                .setLast(Long.MAX_VALUE)
                .setClosing(AT_END);
        Facts facts = input.facts().plus(List.of(Term.Type.INTEGER)).withUpdating(false);
        return add(PlanNode.newBuilder().setTop(all), List.of(input), facts).columns(input.width());
    }
}
