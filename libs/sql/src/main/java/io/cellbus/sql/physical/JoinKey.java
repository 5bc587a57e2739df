package io.cellbus.sql.physical;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Two values of one type, which are equal whenever a part of a join's condition holds.
 *
 * @param exact the part also holds whenever they are equal
 */
record JoinKey(Term left, Term right, boolean nullsMatch, boolean exact) {
    private static final Term NUMERAL =
            Terms.literal(Term.Type.TEXT, "^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?\\s*$");

    /** The condition reads the left values and then the right. The key reads the columns of their steps. */
    static Optional<JoinKey> of(Term condition, Relation left, Relation right) {
        boolean nullsMatch = condition.getFunction() == Function.NOT
                && condition.getArguments(0).getFunction() == Function.IS_DISTINCT;
        if (!nullsMatch && condition.getFunction() != Function.EQUAL) {
            return Optional.empty();
        }
        List<Term> sides = (nullsMatch ? condition.getArguments(0) : condition).getArgumentsList();
        IntPredicate onLeft = column -> column < left.width();
        return Stream.of(sides, sides.reversed())
                .filter(pair -> readsOnly(pair.getFirst(), onLeft) && readsOnly(pair.getLast(), onLeft.negate()))
                .findFirst()
                .flatMap(pair -> of(
                        left.resolve(pair.getFirst()),
                        right.resolve(Terms.renumber(pair.getLast(), column -> column - left.width())),
                        nullsMatch));
    }

    private static boolean readsOnly(Term term, IntPredicate side) {
        return Terms.columns(term).findAny().isPresent() && Terms.columns(term).allMatch(side);
    }

    private static Optional<JoinKey> of(Term left, Term right, boolean nullsMatch) {
        Set<Term.Type> types = EnumSet.of(Terms.typeOf(left), Terms.typeOf(right));
        boolean json = types.contains(Term.Type.JSON);
        if (types.size() == 1) {
            // Equal arrays and objects are not =, but they are one group, which is what subqueries are joined on.
            return Optional.of(new JoinKey(left, right, nullsMatch, !json || nullsMatch));
        }
        // A constant that cannot be cast is refused, though it is a key for no row.
        if (types.contains(Term.Type.TYPE_UNSPECIFIED)
                || Stream.of(left, right)
                        .anyMatch(side -> Terms.columns(side).findAny().isEmpty())) {
            return Optional.empty();
        }
        if (json && types.contains(Term.Type.TEXT)) {
            return Optional.of(new JoinKey(spelling(left), spelling(right), nullsMatch, false));
        }
        boolean exact = !json && !types.contains(Term.Type.TEXT);
        return Stream.of(
                        Term.Type.DOUBLE,
                        Term.Type.DECIMAL,
                        Term.Type.INTEGER,
                        Term.Type.TIMESTAMP,
                        Term.Type.DATE,
                        Term.Type.BOOLEAN)
                .filter(types::contains)
                .findFirst()
                .map(type -> switch (type) {
                    case INTEGER -> Term.Type.DECIMAL;
                    case DATE -> Term.Type.TIMESTAMP;
                    default -> type;
                })
                .map(type -> new JoinKey(Terms.cast(left, type), Terms.cast(right, type), nullsMatch, exact));
    }

    /** Text equals JSON if it spells it, and '7', '007' and '7.0' all spell 7. This is the same for them all. */
    private static Term spelling(Term value) {
        Term text = Terms.cast(value, Term.Type.TEXT);
        return Terms.call(
                Function.CASE,
                Terms.call(Function.REGEXP_LIKE, text, NUMERAL),
                Terms.cast(Terms.call(Function.ABS, Terms.cast(text, Term.Type.DOUBLE)), Term.Type.TEXT),
                Terms.call(Function.LOWER, Terms.call(Function.TRIM, text)));
    }
}
