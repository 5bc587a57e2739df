package io.cellbus.sql.physical;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.cellbus.api.stored.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;

/**
 * Times, each added or subtracted, and a constant: the form in which a condition bounds them.
 *
 * @param signs by column; none is 0
 */
record TimeSum(Map<Integer, Integer> signs, long micros) {
    /** Longer than any two times lie apart, and short enough that a few of them add up without overflow. */
    private static final long LONGEST = TimeUnit.DAYS.toMicros(366 * 10_000);

    static TimeSum column(int column) {
        return new TimeSum(Map.of(column, 1), 0);
    }

    /** A whole number counts milliseconds, as it does beside an event time that is declared BIGINT. */
    static Optional<TimeSum> of(Term term, IntFunction<Optional<TimeSum>> columns) {
        if (term.hasInput()) {
            return columns.apply(term.getInput().getIndex());
        }
        if (term.hasLiteral()) {
            return constant(term.getLiteral());
        }
        if (term.getCast().getType() == Term.Type.TIMESTAMP) {
            return of(term.getArguments(0), columns);
        }
        return switch (term.getFunction()) {
            case ADD -> sum(term, 1, columns);
            case SUBTRACT -> sum(term, -1, columns);
            case NEGATE -> of(term.getArguments(0), columns).flatMap(value -> new TimeSum(Map.of(), 0).plus(value, -1));
            case MULTIPLY ->
                product(term.getArguments(0), term.getArguments(1))
                        .or(() -> product(term.getArguments(1), term.getArguments(0)));
            default -> Optional.empty();
        };
    }

    /** The column that the term is, give or take a constant. */
    static Optional<Integer> shiftedColumn(Term term) {
        return of(term, column -> Optional.of(column(column)))
                .filter(sum -> sum.signs.size() == 1)
                .flatMap(sum -> sum.only(1));
    }

    /** Of a call's two arguments, the second with that sign. */
    static Optional<TimeSum> sum(Term call, int sign, IntFunction<Optional<TimeSum>> columns) {
        return of(call.getArguments(0), columns)
                .flatMap(first -> of(call.getArguments(1), columns).flatMap(second -> first.plus(second, sign)));
    }

    private static Optional<TimeSum> product(Term length, Term factor) {
        Long times = factor.getLiteral().getType() == Term.Type.INTEGER
                ? Longs.tryParse(factor.getLiteral().getText())
                : null;
        return times == null
                ? Optional.empty()
                : of(length, _ -> Optional.empty())
                        .flatMap(value -> checked(Map.of(), LongMath.saturatedMultiply(value.micros, times)));
    }

    private static Optional<TimeSum> constant(Term.Literal literal) {
        Long amount = Longs.tryParse(literal.getText());
        if (amount == null) {
            return Optional.empty();
        }
        return switch (literal.getType()) {
            case INTERVAL -> checked(Map.of(), amount);
            case INTEGER -> checked(Map.of(), TimeUnit.MILLISECONDS.toMicros(amount));
            default -> Optional.empty();
        };
    }

    private Optional<TimeSum> plus(TimeSum other, int sign) {
        Map<Integer, Integer> sum = new HashMap<>(signs);
        other.signs.forEach((column, its) -> sum.merge(column, sign * its, Integer::sum));
        // A column that cancels out can still make the whole NULL.
        return sum.containsValue(0) ? Optional.empty() : checked(sum, micros + sign * other.micros);
    }

    private static Optional<TimeSum> checked(Map<Integer, Integer> signs, long micros) {
        return micros < -LONGEST || micros > LONGEST ? Optional.empty() : Optional.of(new TimeSum(signs, micros));
    }

    /** The column with that sign, if it is the only one. */
    Optional<Integer> only(int sign) {
        List<Integer> columns =
                List.copyOf(Maps.filterValues(signs, its -> its == sign).keySet());
        return columns.size() == 1 ? Optional.of(columns.getFirst()) : Optional.empty();
    }
}
