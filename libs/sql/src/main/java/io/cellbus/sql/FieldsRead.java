package io.cellbus.sql;

import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Names what a compiled expression reads of a message, as SQL would write it. */
public final class FieldsRead {
    private FieldsRead() {}

    /** Each once, in the order of the text. */
    public static List<String> by(Expression expression) {
        Set<String> fields = new LinkedHashSet<>();
        collect(expression.getRoot(), fields);
        return List.copyOf(fields);
    }

    private static void collect(Term term, Set<String> fields) {
        if (term.hasPath() && term.getArgumentsCount() == 0) {
            fields.add("payload" + written(term.getPath()));
        } else if (term.hasHeader()) {
            fields.add("headers" + bracketed(term.getHeader()));
        } else if (term.hasPart()) {
            fields.add(
                    term.getPart() == Term.Part.PAYLOAD_TEXT
                            ? "payload"
                            : term.getPart().name().toLowerCase(Locale.ROOT));
        }
        term.getArgumentsList().forEach(argument -> collect(argument, fields));
    }

    /** As it follows the value that it starts at. */
    public static String written(Term.Path path) {
        return path.getStepsList().stream().map(FieldsRead::step).collect(Collectors.joining());
    }

    private static String step(Term.Step step) {
        if (step.hasName()) {
            String name = step.getName();
            return name.matches("[\\p{L}_][\\p{L}\\d_]*") ? "." + name : ".\"" + name.replace("\"", "\"\"") + "\"";
        }
        return step.hasExactName() ? bracketed(step.getExactName()) : "[" + step.getIndex() + "]";
    }

    private static String bracketed(String name) {
        return "['" + name.replace("'", "''") + "']";
    }
}
