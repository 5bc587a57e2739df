package io.cellbus.sql.physical;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.expr.ExpressionTrees;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds and takes apart the evaluator's trees. */
final class Terms {
    static final Term FALSE = literal(Term.Type.BOOLEAN, "false");
    static final Term NULL =
            Term.newBuilder().setLiteral(Term.Literal.getDefaultInstance()).build();

    private Terms() {}

    static Term input(int column, Term.Type type) {
        return Term.newBuilder()
                .setInput(Term.Input.newBuilder().setIndex(column).setType(type))
                .build();
    }

    static Term literal(Term.Type type, String text) {
        return Term.newBuilder()
                .setLiteral(Term.Literal.newBuilder().setType(type).setText(text))
                .build();
    }

    static Term call(Function function, Term... arguments) {
        return Term.newBuilder()
                .setFunction(function)
                .addAllArguments(List.of(arguments))
                .build();
    }

    /** The term itself if it has that type. */
    static Term cast(Term value, Term.Type type) {
        return typeOf(value) == type
                ? value
                : Term.newBuilder()
                        .setCast(Term.Cast.newBuilder().setType(type))
                        .addArguments(value)
                        .build();
    }

    static Term.Type typeOf(Term term) {
        return term.hasInput() ? term.getInput().getType() : ExpressionTrees.typeOf(term);
    }

    static Term and(List<Term> conditions) {
        return conditions.size() == 1 ? conditions.getFirst() : call(Function.AND, conditions.toArray(Term[]::new));
    }

    static List<Term> conjuncts(Term condition) {
        if (condition.getFunction() == Function.AND) {
            return condition.getArgumentsList().stream()
                    .flatMap(part -> conjuncts(part).stream())
                    .toList();
        }
        return condition.equals(literal(Term.Type.BOOLEAN, "true")) ? List.of() : List.of(condition);
    }

    /** Its conjuncts, and those that all the branches of an OR among them share. */
    static List<Term> requirements(Term condition) {
        Set<Term> required = new LinkedHashSet<>();
        for (Term part : conjuncts(condition)) {
            if (part.getFunction() == Function.OR) {
                Set<Term> shared = new LinkedHashSet<>(conjuncts(part.getArguments(0)));
                part.getArgumentsList().forEach(branch -> shared.retainAll(Set.copyOf(conjuncts(branch))));
                required.addAll(shared);
            }
            required.add(part);
        }
        return List.copyOf(required);
    }

    /** Rewrites each term of the tree, after its arguments. */
    static Term rewrite(Term term, UnaryOperator<Term> rule) {
        if (term.getArgumentsCount() == 0) {
            return rule.apply(term);
        }
        Term.Builder rewritten = term.toBuilder().clearArguments();
        term.getArgumentsList().forEach(argument -> rewritten.addArguments(rewrite(argument, rule)));
        return rule.apply(rewritten.build());
    }

    static Term renumber(Term term, IntUnaryOperator columns) {
        return rewrite(
                term,
                part -> part.hasInput()
                        ? input(
                                columns.applyAsInt(part.getInput().getIndex()),
                                part.getInput().getType())
                        : part);
    }

    /** The columns that it reads, each as often as it is read. */
    static IntStream columns(Term term) {
        return term.hasInput()
                ? IntStream.of(term.getInput().getIndex())
                : term.getArgumentsList().stream().flatMapToInt(Terms::columns);
    }

    /** Its number of terms, if each column stood for so many. */
    static long size(Term term, IntToLongFunction columns) {
        return term.hasInput()
                ? columns.applyAsLong(term.getInput().getIndex())
                : 1
                        + term.getArgumentsList().stream()
                                .mapToLong(argument -> size(argument, columns))
                                .sum();
    }

    static int depth(Term term) {
        return 1 + term.getArgumentsList().stream().mapToInt(Terms::depth).max().orElse(0);
    }
}
