package io.cellbus.engine.aggregate;

import static io.cellbus.engine.held.Rig.row;
import static java.util.Objects.requireNonNull;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Random rows and calls, and what the calls must give, worked out from all the rows with BigDecimal. */
final class Model {
    static final int KEY = 0;
    static final int TIME = 1;
    static final int INTEGER = 2;
    static final int DECIMAL = 3;
    static final int DOUBLE = 4;
    static final int TEXT = 5;
    static final int JSON = 6;
    static final int FLAG = 7;
    static final List<Term.Type> TYPES = List.of(
            Term.Type.JSON,
            Term.Type.TIMESTAMP,
            Term.Type.INTEGER,
            Term.Type.DECIMAL,
            Term.Type.DOUBLE,
            Term.Type.TEXT,
            Term.Type.JSON,
            Term.Type.BOOLEAN);

    private static final List<List<@Nullable Object>> VALUES = List.of(
            row(
                    null,
                    1L,
                    new BigDecimal("1.0"),
                    2L,
                    "",
                    "a longer key",
                    "a key past fifteen bytes",
                    "\0",
                    new BigDecimal("2.5"),
                    3L,
                    4L,
                    5L,
                    6L,
                    7L,
                    8L),
            row(0L),
            row(null, 0L, 1L, -7L, 100L, 3_000_000_000L, Long.MAX_VALUE, Long.MIN_VALUE),
            row(
                    null,
                    2L,
                    new BigDecimal("1.5"),
                    new BigDecimal("1.50"),
                    new BigDecimal("-0.25"),
                    new BigDecimal("0.123456789012345678"),
                    Long.MAX_VALUE,
                    new BigDecimal("1e-30"),
                    BigDecimal.TEN.pow(30)),
            row(null, 0.0, 0.1, -2.5, 1e20, -1e20, 1e-20, 1e200, Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE),
            row(null, "", "a", "b", "ab", "é"),
            row(null, 3L, new BigDecimal("2.5"), "3", true, false),
            row(true, true, false, null));

    private Model() {}

    static List<@Nullable Object> randomRow(Random random, @Nullable Long time) {
        List<@Nullable Object> row = new ArrayList<>();
        for (List<@Nullable Object> values : VALUES) {
            // The early values come more often, so that not every sum is huge.
            row.add(values.get(random.nextInt(1 + random.nextInt(values.size()))));
        }
        row.set(TIME, time);
        return row;
    }

    static AggregateCall.Builder call(Function function, Integer... arguments) {
        return AggregateCall.newBuilder().setFunction(function).addAllArguments(List.of(arguments));
    }

    static AggregateCall randomCall(Random random) {
        Function function = Function.forNumber(random.nextInt(1, Function.ARRAY_AGG_VALUE + 1));
        int any = random.nextInt(INTEGER, FLAG + 1);
        int other = random.nextInt(INTEGER, FLAG + 1);
        AggregateCall.Builder call = switch (function) {
            case COUNT -> call(function).addAllArguments(List.of(any, other).subList(0, random.nextInt(3)));
            case MIN, MAX, SINGLE_VALUE -> call(function, any);
            case ARG_MIN, ARG_MAX -> call(function, any, other);
            case ARRAY_AGG -> call(function, random.nextBoolean() ? INTEGER : TEXT);
            default -> call(function, List.of(INTEGER, DECIMAL, DOUBLE, JSON).get(random.nextInt(4)));
        };
        if (random.nextInt(4) == 0) {
            call.setFilter(FLAG);
        }
        return call.setDistinct(call.getArgumentsCount() > 0 && random.nextInt(3) == 0)
                .build();
    }

    /** A row for each group: its keys, and then the results. */
    static List<List<@Nullable Object>> aggregate(
            List<List<@Nullable Object>> rows, List<Integer> keys, List<AggregateCall> calls) {
        Map<List<@Nullable Object>, List<List<@Nullable Object>>> groups = new LinkedHashMap<>();
        if (keys.isEmpty()) {
            groups.put(row(), new ArrayList<>());
        }
        rows.forEach(row ->
                groups.computeIfAbsent(pick(row, keys), _ -> new ArrayList<>()).add(row));
        List<List<@Nullable Object>> results = new ArrayList<>();
        groups.forEach((key, members) -> {
            List<@Nullable Object> result = new ArrayList<>(key);
            calls.forEach(call -> result.add(resultOf(call, members)));
            results.add(byValue(result));
        });
        return results;
    }

    /** Makes 1.5 and 1.50 equal. */
    static List<@Nullable Object> byValue(List<@Nullable Object> row) {
        List<@Nullable Object> plain = new ArrayList<>();
        for (Object value : row) {
            plain.add(
                    value instanceof Long || value instanceof BigDecimal
                            ? exact(value).stripTrailingZeros()
                            : value);
        }
        return plain;
    }

    private static List<@Nullable Object> pick(List<@Nullable Object> row, List<Integer> columns) {
        List<@Nullable Object> picked = new ArrayList<>();
        columns.forEach(column -> picked.add(row.get(column)));
        return byValue(picked);
    }

    private static @Nullable Object resultOf(AggregateCall call, List<List<@Nullable Object>> rows) {
        Stream<List<@Nullable Object>> filtered = rows.stream()
                .filter(row -> !call.hasFilter() || Objects.equals(row.get(call.getFilter()), true))
                .map(row -> pick(row, call.getArgumentsList()));
        List<List<@Nullable Object>> all = (call.getDistinct() ? filtered.distinct() : filtered).toList();
        List<List<@Nullable Object>> taken = all.stream()
                .filter(row -> !row.contains(null))
                .sorted(Model::compareRows)
                .toList();
        List<Object> values = taken.stream()
                .filter(row -> !row.isEmpty())
                .map(row -> requireNonNull(row.getFirst()))
                .toList();
        return switch (call.getFunction()) {
            case COUNT -> (long) taken.size();
            case SINGLE_VALUE -> all.size() == 1 ? all.getFirst().getFirst() : null;
            case MIN, ARG_MIN -> values.isEmpty() ? null : values.getFirst();
            case MAX, ARG_MAX -> values.isEmpty() ? null : values.getLast();
            case ARRAY_AGG ->
                values.isEmpty()
                        ? null
                        : values.stream()
                                .map(value -> value instanceof BigDecimal number
                                        ? number.toPlainString()
                                        : "\"" + value + "\"")
                                .collect(Collectors.joining(",", "[", "]"));
            default ->
                ofNumbers(
                        call,
                        values.stream()
                                .filter(Number.class::isInstance)
                                .map(Model::exact)
                                .toList());
        };
    }

    private static @Nullable Object ofNumbers(AggregateCall call, List<BigDecimal> numbers) {
        Function function = call.getFunction();
        int freedom = numbers.size() - (function == Function.VAR_SAMP || function == Function.STDDEV_SAMP ? 1 : 0);
        if (freedom <= 0) {
            return null;
        }
        BigDecimal count = BigDecimal.valueOf(numbers.size());
        BigDecimal sum = numbers.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        boolean doubles = call.getArguments(0) == DOUBLE;
        if (function == Function.SUM) {
            boolean overflows =
                    call.getArguments(0) == INTEGER && sum.toBigInteger().bitLength() >= Long.SIZE;
            return overflows ? null : doubles ? finite(sum.doubleValue()) : sum;
        }
        if (function == Function.AVG) {
            BigDecimal mean = sum.divide(count, MathContext.DECIMAL128);
            return doubles ? finite(mean.doubleValue()) : mean;
        }
        BigDecimal variance = numbers.stream()
                .map(number -> number.multiply(count).subtract(sum).pow(2))
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .divide(count.pow(2).multiply(BigDecimal.valueOf(freedom)), MathContext.DECIMAL128);
        boolean root = function == Function.STDDEV_POP || function == Function.STDDEV_SAMP;
        return finite((root ? variance.sqrt(MathContext.DECIMAL128) : variance).doubleValue());
    }

    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value + 0.0 : null;
    }

    private static BigDecimal exact(Object number) {
        return number instanceof Double binary ? new BigDecimal(binary) : new BigDecimal(number.toString());
    }

    /** By the last argument first. */
    private static int compareRows(List<@Nullable Object> left, List<@Nullable Object> right) {
        int order = 0;
        for (int i = left.size() - 1; order == 0 && i >= 0; i--) {
            Object first = requireNonNull(left.get(i));
            Object second = requireNonNull(right.get(i));
            if (placeOf(first) != placeOf(second)) {
                return placeOf(first) - placeOf(second);
            }
            order = first instanceof Number
                    ? exact(first).compareTo(exact(second))
                    : first.toString().compareTo(second.toString());
        }
        return order;
    }

    private static int placeOf(Object value) {
        return value instanceof Boolean ? 0 : value instanceof Number ? 1 : 2;
    }
}
