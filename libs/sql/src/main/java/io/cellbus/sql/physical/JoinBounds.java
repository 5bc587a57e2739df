package io.cellbus.sql.physical;

import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import io.cellbus.api.stored.Term;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/**
 * How far apart a join's condition lets two clocks be: lower <= the right one - the left one <= upper.
 *
 * @param implied the parts of the condition that the bounds say in full
 */
record JoinBounds(TimeRole left, TimeRole right, long lower, long upper, Set<Term> implied) {
    private static final long NO_LOWER = Long.MIN_VALUE;
    private static final long NO_UPPER = Long.MAX_VALUE;
    private static final Map<String, ChronoUnit> FIXED_UNITS = Map.of(
            "MILLISECOND",
            ChronoUnit.MILLIS,
            "SECOND",
            ChronoUnit.SECONDS,
            "MINUTE",
            ChronoUnit.MINUTES,
            "HOUR",
            ChronoUnit.HOURS,
            "DAY",
            ChronoUnit.DAYS,
            "WEEK",
            ChronoUnit.WEEKS);

    /** The narrowest bounds that the conditions give on both sides. They read the left values and then the right. */
    static Optional<JoinBounds> of(List<Term> conditions, Relation left, Relation right) {
        Map<List<Integer>, JoinBounds> byClocks = new LinkedHashMap<>();
        for (Term condition : conditions) {
            of(condition, left, right)
                    .or(() -> ofWholeUnits(condition, left, right))
                    .ifPresent(bounds -> byClocks.merge(
                            List.of(bounds.left.clock(), bounds.right.clock()), bounds, JoinBounds::and));
        }
        return byClocks.values().stream()
                .filter(bounds -> bounds.lower != NO_LOWER && bounds.upper != NO_UPPER)
                // No pair meets such bounds, and it is the condition that will say so.
                .map(bounds -> bounds.lower > bounds.upper
                        ? new JoinBounds(bounds.left, bounds.right, 0, 0, Set.of())
                        : bounds)
                .min(Comparator.comparingLong(bounds -> bounds.upper - bounds.lower));
    }

    boolean joinsWindows() {
        return left.isWindow() && right.isWindow() && lower == 0 && upper == 0;
    }

    private JoinBounds and(JoinBounds other) {
        return new JoinBounds(
                left,
                right,
                Math.max(lower, other.lower),
                Math.min(upper, other.upper),
                Set.copyOf(Sets.union(implied, other.implied)));
    }

    /** TIMESTAMPDIFF drops a part of a unit, so it bounds the times only to within one. */
    private static Optional<JoinBounds> ofWholeUnits(Term condition, Relation left, Relation right) {
        int side = Iterables.indexOf(
                condition.getArgumentsList(), argument -> argument.getFunction() == Term.Function.TIMESTAMP_DIFF);
        if (side < 0 || condition.getArgumentsCount() != 2) {
            return Optional.empty();
        }
        List<Term> diff = condition.getArguments(side).getArgumentsList();
        ChronoUnit unit = FIXED_UNITS.get(diff.getFirst().getLiteral().getText());
        Term count = condition.getArguments(1 - side);
        if (unit == null
                || count.getLiteral().getType() != Term.Type.INTEGER
                || !count.getLiteral().hasText()) {
            return Optional.empty();
        }
        long micros = TimeUnit.MICROSECONDS.convert(unit.getDuration());
        Term exact = condition.toBuilder()
                .setArguments(
                        side,
                        Terms.call(
                                Term.Function.SUBTRACT,
                                Terms.cast(diff.get(2), Term.Type.TIMESTAMP),
                                Terms.cast(diff.get(1), Term.Type.TIMESTAMP)))
                .setArguments(
                        1 - side,
                        Terms.call(
                                Term.Function.MULTIPLY,
                                Terms.literal(Term.Type.INTERVAL, Long.toString(micros)),
                                count))
                .build();
        return of(exact, left, right)
                .map(bounds -> new JoinBounds(
                        bounds.left,
                        bounds.right,
                        bounds.lower == NO_LOWER ? NO_LOWER : bounds.lower - micros,
                        bounds.upper == NO_UPPER ? NO_UPPER : bounds.upper + micros,
                        Set.of()));
    }

    private static Optional<JoinBounds> of(Term condition, Relation left, Relation right) {
        // The least and the greatest that the first argument less the second may be.
        Range<Long> allowed = switch (condition.getFunction()) {
            case EQUAL -> Range.singleton(0L);
            case LESS -> Range.atMost(-1L);
            case LESS_OR_EQUAL -> Range.atMost(0L);
            case GREATER -> Range.atLeast(1L);
            case GREATER_OR_EQUAL -> Range.atLeast(0L);
            default -> null;
        };
        if (allowed == null
                || condition.getArgumentsList().stream().anyMatch(side -> !isTimeOrMillis(Terms.typeOf(side)))) {
            return Optional.empty();
        }
        int offset = left.step().facts.width();
        TimeSum difference = TimeSum.sum(
                        condition,
                        -1,
                        column -> column < left.width()
                                ? sumOf(left, column, 0)
                                : sumOf(right, column - left.width(), offset))
                .filter(sum -> sum.signs().size() == 2)
                .orElse(null);
        int added = difference == null ? -1 : difference.only(1).orElse(-1);
        int subtracted = difference == null ? -1 : difference.only(-1).orElse(-1);
        int leftColumn = Math.min(added, subtracted);
        int rightColumn = Math.max(added, subtracted) - offset;
        if (difference == null || leftColumn < 0 || leftColumn >= offset || rightColumn < 0) {
            return Optional.empty();
        }
        TimeRole leftRole = left.step().roleOf(left.step().column(leftColumn)).orElseThrow();
        TimeRole rightRole =
                right.step().roleOf(right.step().column(rightColumn)).orElseThrow();

        boolean sameWindows =
                leftRole.kind() == rightRole.kind() && leftRole.window().equals(rightRole.window());
        long slack = sameWindows && difference.micros() == 0 ? 0 : leftRole.slack() + rightRole.slack();
        int sign = added > subtracted ? 1 : -1;
        LongUnaryOperator apart = limit -> sign * (limit - difference.micros()) + rightRole.lead() - leftRole.lead();
        long lower = NO_LOWER;
        long upper = NO_UPPER;
        if (sign > 0 ? allowed.hasLowerBound() : allowed.hasUpperBound()) {
            lower = apart.applyAsLong(sign > 0 ? allowed.lowerEndpoint() : allowed.upperEndpoint()) - slack;
        }
        if (sign > 0 ? allowed.hasUpperBound() : allowed.hasLowerBound()) {
            upper = apart.applyAsLong(sign > 0 ? allowed.upperEndpoint() : allowed.lowerEndpoint()) + slack;
        }
        return Optional.of(
                new JoinBounds(leftRole, rightRole, lower, upper, slack == 0 ? Set.of(condition) : Set.of()));
    }

    private static boolean isTimeOrMillis(Term.Type type) {
        return type == Term.Type.TIMESTAMP || type == Term.Type.INTERVAL || type == Term.Type.INTEGER;
    }

    private static Optional<TimeSum> sumOf(Relation input, int value, int offset) {
        return TimeSum.of(
                input.value(value),
                column -> input.step()
                        .roleOf(input.step().column(column))
                        .filter(TimeRole::tellsClock)
                        .map(_ -> TimeSum.column(offset + column)));
    }
}
