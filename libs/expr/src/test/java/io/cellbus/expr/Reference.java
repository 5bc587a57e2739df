package io.cellbus.expr;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cellbus.api.stored.Term;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** The meaning of an expression for one payload, worked out plainly on Jackson's tokens and BigDecimal. */
final class Reference {
    private static final JsonFactory JSON = new JsonFactory();

    private final Object payload;
    private Set<String> faults = new TreeSet<>();

    Reference(String json) {
        this.payload = parse(json);
    }

    Set<String> faults() {
        return faults;
    }

    static Object parse(String json) {
        try (JsonParser parser = JSON.createParser(json)) {
            parser.nextToken();
            return read(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object read(JsonParser parser) throws IOException {
        if (parser.isExpectedStartObjectToken()) {
            Map<String, Object> members = new LinkedHashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                parser.nextToken();
                Object value = read(parser);
                if (!members.containsKey(name)) {
                    members.put(name, value);
                }
            }
            return members;
        }
        if (parser.isExpectedStartArrayToken()) {
            List<Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(parser));
            }
            return elements;
        }
        return switch (parser.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> plain(new BigDecimal(parser.getText()));
        };
    }

    private static BigDecimal plain(BigDecimal value) {
        return value.setScale(Math.max(value.scale(), 0));
    }

    Object value(Term term) {
        if (term.hasPath()) {
            return follow(term.getPath());
        }
        if (term.hasFunction()) {
            return call(term.getFunction(), term.getArgumentsList());
        }
        String text = term.getLiteral().getText();
        return switch (term.getLiteral().getType()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case DECIMAL -> plain(new BigDecimal(text));
            case TEXT -> text;
            default -> null;
        };
    }

    private Object follow(Term.Path path) {
        Object value = payload;
        for (Term.Step step : path.getStepsList()) {
            if (step.hasIndex() && value instanceof List<?> elements) {
                value = step.getIndex() <= elements.size() ? elements.get(step.getIndex() - 1) : null;
            } else if (!step.hasIndex() && value instanceof Map<?, ?> members) {
                value = members.get(step.hasName() ? spelling(members, step.getName()) : step.getExactName());
            } else if (value != null) {
                return fault("wrongType");
            }
        }
        return value;
    }

    private static String spelling(Map<?, ?> members, String name) {
        return members.containsKey(name)
                ? name
                : members.keySet().stream()
                        .map(String.class::cast)
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .orElse(name);
    }

    private Object call(Term.Function function, List<Term> terms) {
        Term first = terms.getFirst();
        return switch (function) {
            case AND, OR -> junction(terms, function == Term.Function.OR);
            case NOT -> map(Boolean.class, first, value -> !value);
            case IS_NULL -> value(first) == null;
            case CASE -> as(BigDecimal.class, terms.get(Boolean.TRUE.equals(as(Boolean.class, first)) ? 1 : 2));
            case COALESCE ->
                Optional.ofNullable(as(BigDecimal.class, first)).orElseGet(() -> as(BigDecimal.class, terms.get(1)));
            case EQUAL -> compare(terms, order -> order == 0);
            case NOT_EQUAL -> compare(terms, order -> order != 0);
            case LESS -> compare(terms, order -> order < 0);
            case LESS_OR_EQUAL -> compare(terms, order -> order <= 0);
            case GREATER -> compare(terms, order -> order > 0);
            case GREATER_OR_EQUAL -> compare(terms, order -> order >= 0);
            case IN ->
                map(
                        BigDecimal.class,
                        first,
                        value -> terms.stream()
                                .skip(1)
                                .anyMatch(member -> value.compareTo((BigDecimal) value(member)) == 0));
            case ADD -> arithmetic(terms, BigDecimal::add);
            case SUBTRACT -> arithmetic(terms, BigDecimal::subtract);
            case MULTIPLY -> arithmetic(terms, BigDecimal::multiply);
            case DIVIDE -> arithmetic(terms, (a, b) -> a.divide(b, MathContext.DECIMAL128));
            case MOD -> arithmetic(terms, (a, b) -> a.remainder(b).setScale(Math.max(a.scale(), b.scale())));
            case ROUND -> round(first, RoundingMode.HALF_UP);
            case TRUNCATE -> round(first, RoundingMode.DOWN);
            case FLOOR -> round(first, RoundingMode.FLOOR);
            case CEIL -> round(first, RoundingMode.CEILING);
            case CARDINALITY -> map(List.class, first, elements -> new BigDecimal(elements.size()));
            default -> throw new AssertionError(function);
        };
    }

    private Object junction(List<Term> terms, boolean deciding) {
        Set<String> outer = faults;
        Set<String> undecided = new TreeSet<>();
        Boolean result = !deciding;
        for (Term term : terms) {
            faults = new TreeSet<>();
            Boolean value = as(Boolean.class, term);
            if (value != null && value == deciding) {
                faults.addAll(outer);
                return deciding;
            }
            undecided.addAll(faults);
            result = value == null ? null : result;
        }
        faults = undecided;
        faults.addAll(outer);
        return result;
    }

    private Object compare(List<Term> terms, IntPredicate holds) {
        Object left = value(terms.get(0));
        Object right = value(terms.get(1));
        if (left instanceof BigDecimal a && right instanceof BigDecimal b) {
            return holds.test(a.compareTo(b));
        }
        if (left instanceof String a && right instanceof String b) {
            return holds.test(
                    Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray()));
        }
        if (left instanceof Boolean a && right instanceof Boolean b) {
            return holds.test(a.compareTo(b));
        }
        return left == null || right == null ? null : fault("wrongType");
    }

    private Object arithmetic(List<Term> terms, BinaryOperator<BigDecimal> operator) {
        BigDecimal left = as(BigDecimal.class, terms.get(0));
        BigDecimal right = as(BigDecimal.class, terms.get(1));
        try {
            return left == null || right == null ? null : plain(operator.apply(left, right));
        } catch (ArithmeticException e) {
            return fault("failed");
        }
    }

    private Object round(Term term, RoundingMode mode) {
        return map(BigDecimal.class, term, value -> value.setScale(0, mode));
    }

    private <T> Object map(Class<T> type, Term term, Function<T, Object> function) {
        return Optional.ofNullable(as(type, term)).map(function).orElse(null);
    }

    private <T> T as(Class<T> type, Term term) {
        Object value = value(term);
        return type.cast(value == null || type.isInstance(value) ? value : fault("wrongType"));
    }

    private Object fault(String reason) {
        faults.add(reason);
        return null;
    }
}
