package io.cellbus.expr;

import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Spells trees for tests: {@code ADD($.a."B"[1], 2.5)}, {@code DATE'2020-01-01'}, {@code TO_DECIMAL(@header, 5, 2)},
 * {@code KEY}, the input {@code INTEGER#0}, and the path from a value {@code $.a(JSON'{}')}.
 */
final class Notation {
    private static final Pattern TOKEN = Pattern.compile("[A-Z]*'[^']*'|[(),]|[^\\s(),]+");
    private static final Pattern STEP = Pattern.compile("\\.\"([^\"]*)\"|\\.([^.\\[]+)|\\[(\\d+)]");

    private final Deque<String> tokens = new ArrayDeque<>();

    private Notation() {}

    static Expression expression(String source) {
        Notation notation = new Notation();
        TOKEN.matcher(source).results().forEach(token -> notation.tokens.add(token.group()));
        return ExpressionTrees.of(notation.term());
    }

    private Term term() {
        String head = tokens.pop();
        if (!"(".equals(tokens.peek())) {
            return leaf(head).build();
        }
        List<Term> arguments = new ArrayList<>();
        while (!tokens.pop().equals(")")) {
            arguments.add(term());
        }
        if (head.startsWith("TO_")) {
            Term.Cast.Builder cast = Term.Cast.newBuilder()
                    .setType(Term.Type.valueOf(head.substring(3)))
                    .setPrecision(number(arguments, 1))
                    .setScale(number(arguments, 2));
            return Term.newBuilder()
                    .setCast(cast)
                    .addArguments(arguments.getFirst())
                    .build();
        }
        Term.Builder call =
                head.startsWith("$") ? leaf(head) : Term.newBuilder().setFunction(Term.Function.valueOf(head));
        return call.addAllArguments(arguments).build();
    }

    private static int number(List<Term> arguments, int index) {
        return index < arguments.size()
                ? Integer.parseInt(arguments.get(index).getLiteral().getText())
                : 0;
    }

    private static Term.Builder leaf(String token) {
        Term.Builder term = Term.newBuilder();
        int quote = token.indexOf('\'');
        int hash = token.indexOf('#');
        if (quote >= 0) {
            Term.Type type = quote == 0 ? Term.Type.TEXT : Term.Type.valueOf(token.substring(0, quote));
            return literal(type, token.substring(quote + 1, token.length() - 1));
        }
        if (hash >= 0) {
            return term.setInput(Term.Input.newBuilder()
                    .setType(Term.Type.valueOf(token.substring(0, hash)))
                    .setIndex(Integer.parseInt(token.substring(hash + 1))));
        }
        return switch (token) {
            case "NULL" -> term.setLiteral(Term.Literal.getDefaultInstance());
            case "TRUE", "FALSE" -> literal(Term.Type.BOOLEAN, token);
            case "KEY", "SUBJECT", "ID", "PAYLOAD_TEXT" -> term.setPart(Term.Part.valueOf(token));
            default ->
                switch (token.charAt(0)) {
                    case '$' -> term.setPath(path(token));
                    case '@' -> term.setHeader(token.substring(1));
                    default -> literal(token.contains(".") ? Term.Type.DECIMAL : Term.Type.INTEGER, token);
                };
        };
    }

    private static Term.Builder literal(Term.Type type, String text) {
        return Term.newBuilder()
                .setLiteral(Term.Literal.newBuilder().setType(type).setText(text));
    }

    private static Term.Path.Builder path(String token) {
        Term.Path.Builder path = Term.Path.newBuilder();
        for (Matcher step = STEP.matcher(token); step.find(); ) {
            if (step.group(1) != null) {
                path.addStepsBuilder().setExactName(step.group(1));
            } else if (step.group(2) != null) {
                path.addStepsBuilder().setName(step.group(2));
            } else {
                path.addStepsBuilder().setIndex(Integer.parseInt(step.group(3)));
            }
        }
        return path;
    }
}
