package io.cellbus.expr;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random payloads and expressions over a few names, so that they often meet. */
final class Samples {
    private static final List<String> NAMES =
            List.of("a", "A", "b", "é", "É", "quite_a_long_name", "Quite_A_Long_Name", "a/😀");
    private static final List<String> TEXTS =
            List.of("", "x", "xy", "é", "😀", "\uffee", "\"}", "],\\", "\\\"", "a line\n{[ longer than a word");
    private static final List<String> NUMBERS = List.of(
            "0",
            "-0.0",
            "1",
            "1.0",
            "-1",
            "2.5",
            "-2.5",
            "0.1",
            "0.30",
            "100",
            "1e2",
            "1E+2",
            "25e-1",
            "3",
            "1e-19",
            "1e19",
            "9007199254740993",
            "9223372036854775807",
            "-9223372036854775808",
            "9223372036854775808",
            "999999999999999999",
            "0.000000000000000001",
            "1.00000000000000000000",
            "4611686018427387904");

    private final RandomGenerator random;

    Samples(long seed) {
        this.random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String several(int most, String divider, Supplier<String> each) {
        return Stream.generate(each).limit(below(most + 1)).collect(Collectors.joining(divider));
    }

    String payload() {
        return below(10) == 0 ? json(2) : space() + object(3) + space();
    }

    private String json(int depth) {
        String value = switch (below(depth == 0 ? 7 : 10)) {
            case 0 -> pick(List.of("true", "false", "null"));
            case 1 -> quoted(pick(TEXTS));
            case 7, 8 -> object(depth - 1);
            case 9 -> "[" + space() + several(3, ",", () -> json(depth - 1)) + "]";
            default -> numeral();
        };
        return space() + value + space();
    }

    private String object(int depth) {
        return "{" + space()
                + several(depth * 3 + 3, ",", () -> space() + quoted(pick(NAMES)) + space() + ":" + json(depth)) + "}";
    }

    private String space() {
        return below(4) == 0 ? pick(List.of(" ", "\r\n", "\t  ")) : "";
    }

    private String quoted(String text) {
        boolean allEscaped = below(4) == 0;
        StringBuilder source = new StringBuilder("\"");
        text.chars()
                .forEach(unit -> source.append(
                        allEscaped
                                ? "\\u" + HexFormat.of().toHexDigits((char) unit)
                                : switch (unit) {
                                    case '"', '\\', '/' -> "\\" + (char) unit;
                                    case '\n' -> "\\n";
                                    default -> String.valueOf((char) unit);
                                }));
        return source.append('"').toString();
    }

    private String numeral() {
        return below(3) > 0
                ? pick(NUMBERS)
                : BigDecimal.valueOf(random.nextLong() >> below(64), below(20)).toPlainString();
    }

    String path() {
        return "$" + (below(20) == 0 ? "" : step()) + (below(3) == 0 ? several(2, "", this::step) : "");
    }

    private String step() {
        return switch (below(8)) {
            case 0 -> "[" + (1 + below(3)) + "]";
            case 1, 2 -> ".\"" + pick(NAMES) + "\"";
            default -> "." + pick(NAMES);
        };
    }

    String condition(int depth) {
        List<String> comparisons =
                List.of("EQUAL", "NOT_EQUAL", "LESS", "LESS_OR_EQUAL", "GREATER", "GREATER_OR_EQUAL");
        return switch (below(depth == 0 ? 3 : 10)) {
            case 0 ->
                call(pick(comparisons), path(), pick(List.of(path(), decimal(), "'" + pick(TEXTS) + "'", "TRUE")));
            case 1 -> call("IS_NULL", path());
            case 2 -> pick(List.of(path(), "TRUE", "FALSE", "NULL"));
            case 3 -> call("NOT", condition(depth - 1));
            case 4 -> call("IN", number(depth - 1), decimal() + several(12, "", () -> ", " + decimal()));
            case 5, 6 -> call(pick(comparisons), number(depth - 1), number(depth - 1));
            default -> call(pick(List.of("AND", "OR")), condition(depth - 1), condition(depth - 1), condition(0));
        };
    }

    String number(int depth) {
        return switch (below(depth == 0 ? 3 : 10)) {
            case 0 -> decimal();
            case 1, 2 -> path();
            case 3 -> call("CASE", condition(depth - 1), number(depth - 1), decimal());
            case 4 -> call("COALESCE", number(depth - 1), call("ADD", decimal(), call("CARDINALITY", path())));
            case 5 -> call(pick(List.of("ROUND", "TRUNCATE", "FLOOR", "CEIL")), number(depth - 1));
            default ->
                call(
                        pick(List.of("ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "MOD")),
                        number(depth - 1),
                        number(depth - 1));
        };
    }

    private String decimal() {
        return "DECIMAL'" + numeral() + "'";
    }

    private static String call(String function, String... arguments) {
        return function + "(" + String.join(", ", arguments) + ")";
    }
}
