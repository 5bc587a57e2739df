package io.cellbus.sql.query;

import com.google.common.base.Ascii;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.FieldsRead;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the evaluator's trees much as SQL would, for people to read. */
record TermText(List<String> columns) {
    private static final Map<Function, String> INFIX = Map.ofEntries(
            Map.entry(Function.AND, "AND"),
            Map.entry(Function.OR, "OR"),
            Map.entry(Function.EQUAL, "="),
            Map.entry(Function.NOT_EQUAL, "<>"),
            Map.entry(Function.LESS, "<"),
            Map.entry(Function.LESS_OR_EQUAL, "<="),
            Map.entry(Function.GREATER, ">"),
            Map.entry(Function.GREATER_OR_EQUAL, ">="),
            Map.entry(Function.ADD, "+"),
            Map.entry(Function.SUBTRACT, "-"),
            Map.entry(Function.MULTIPLY, "*"),
            Map.entry(Function.DIVIDE, "/"));

    String of(Term term) {
        return switch (term.getKindCase()) {
            case INPUT -> columns.get(term.getInput().getIndex());
            case LITERAL -> literal(term.getLiteral());
            case PATH -> of(term.getArguments(0)) + FieldsRead.written(term.getPath());
            case CAST ->
                "CAST(" + of(term.getArguments(0)) + " AS " + term.getCast().getType() + ")";
            default -> call(term);
        };
    }

    private String call(Term term) {
        String operator = INFIX.get(term.getFunction());
        return operator == null
                ? term.getArgumentsList().stream()
                        .map(this::of)
                        .collect(Collectors.joining(", ", term.getFunction() + "(", ")"))
                : term.getArgumentsList().stream()
                        .map(operand -> operand(term, operand))
                        .collect(Collectors.joining(" " + operator + " "));
    }

    private String operand(Term call, Term operand) {
        boolean bare = !INFIX.containsKey(operand.getFunction()) || (isLogic(call) && !isLogic(operand));
        return bare ? of(operand) : "(" + of(operand) + ")";
    }

    private static boolean isLogic(Term term) {
        return term.getFunction() == Function.AND || term.getFunction() == Function.OR;
    }

    private static String literal(Term.Literal literal) {
        if (!literal.hasText()) {
            return "NULL";
        }
        return switch (literal.getType()) {
            case TEXT, DATE, TIMESTAMP -> "'" + literal.getText().replace("'", "''") + "'";
            case INTERVAL -> length(Long.parseLong(literal.getText()));
            case MONTHS -> literal.getText() + " months";
            default -> literal.getText();
        };
    }

    /** Such as 1h30m or -0.5s. */
    static String length(long micros) {
        return (micros < 0 ? "-" : "")
                + Ascii.toLowerCase(
                        Duration.of(micros, ChronoUnit.MICROS).abs().toString().substring("PT".length()));
    }
}
