package io.cellbus.expr.function;

import static io.cellbus.api.stored.Term.Type.JSON;
import static io.cellbus.api.stored.Term.Type.TEXT;

import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.json.PathOfValue;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions that follow a SQL/JSON path, and those that make arrays and objects. */
final class JsonFunctions {
    private static final Pattern ROOT = Pattern.compile("\\s*+(?:lax\\s++)?+\\$");
    private static final Pattern STEP = Pattern.compile(
            "\\.([\\p{L}\\p{N}_$-]++)|\\.\"([^\"\\\\]*+)\"|\\['([^'\\\\]*+)']|\\[\"([^\"\\\\]*+)\"]|\\[(\\d{1,9})]");
    private static final int INDEX_GROUP = 5;

    private JsonFunctions() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case JSON_QUERY -> follow(arguments);
            case JSON_VALUE -> RowFunction.of(TEXT, JsonFunctions::scalar, follow(arguments));
            case SPLIT -> arguments.apply(JSON, JsonFunctions::split, TEXT, TEXT);
            default -> construct(arguments);
        };
    }

    private static Operation follow(Arguments arguments) {
        Term.Path path = path(arguments.requireCount(2, 2).constantText(1, "path"));
        Operation value = arguments.type(0) == TEXT ? arguments.cast(arguments.get(0), JSON) : arguments.as(0, JSON);
        return path.getStepsCount() == 0 ? value : new PathOfValue(value, path);
    }

    private static Term.Path path(String text) {
        Matcher matcher = ROOT.matcher(text);
        Term.Path.Builder path = Term.Path.newBuilder();
        boolean valid = matcher.lookingAt();
        while (valid && matcher.end() < text.length()) {
            valid = path.getStepsCount() < ExpressionLimits.DEPTH
                    && matcher.region(matcher.end(), text.length())
                            .usePattern(STEP)
                            .lookingAt();
            for (int group = 1; valid && group <= INDEX_GROUP; group++) {
                String step = matcher.group(group);
                if (step != null && group == INDEX_GROUP) {
                    path.addStepsBuilder().setIndex(Integer.parseInt(step) + 1);
                } else if (step != null) {
                    path.addStepsBuilder().setExactName(step);
                }
            }
        }
        if (!valid) {
            throw Reason.INVALID_ARGUMENT.because("The path '" + Texts.cut(text, 50)
                    + "' is not supported. A path has only names and positions, as in '$.lines[0].sku'.");
        }
        return path.build();
    }

    private static void scalar(Call call) {
        if (call.kind(0) < Kind.ARRAY) {
            Casts.toText(call);
        }
    }

    private static void split(Call call) {
        Slice text = call.text(0);
        Slice delimiter = call.text(1);
        JsonWriter json = new JsonWriter(2 * text.length());
        json.put('[');
        for (int start = text.start(), end; start <= text.end(); start = end + Math.max(delimiter.length(), 1)) {
            int found = delimiter.length() == 0 ? -1 : text.find(delimiter, start);
            end = found < 0 ? text.end() : found;
            // The result's place holds each part in turn.
            call.givePart(text, start, end);
            json.value(TEXT, call.out(), call.row());
            json.put(',');
        }
        give(call, json, Kind.ARRAY);
    }

    private static Operation construct(Arguments arguments) {
        boolean object = arguments.function() == Term.Function.JSON_OBJECT;
        boolean keepsNulls = arguments
                .requireAtLeast(1)
                .constant(0, Term.Type.BOOLEAN, "first argument")
                .isTrue(0);
        Operation[] values = new Operation[arguments.count() - 1];
        if (object && values.length % 2 != 0) {
            throw arguments.mismatch();
        }
        Arrays.setAll(values, i -> object && i % 2 == 0 ? arguments.as(i + 1, TEXT) : arguments.get(i + 1));
        return RowFunction.takingNulls(JSON, call -> write(call, values, object, keepsNulls), values);
    }

    private static void write(Call call, Operation[] values, boolean object, boolean keepsNulls) {
        JsonWriter json = new JsonWriter(16 * values.length);
        json.put(object ? '{' : '[');
        for (int i = object ? 1 : 0; i < values.length; i += object ? 2 : 1) {
            if (object && call.column(i - 1).isNull(call.row())) {
                throw Fault.FAILED;
            }
            if (keepsNulls || !call.column(i).isNull(call.row())) {
                if (object) {
                    json.value(TEXT, call.column(i - 1), call.row());
                    json.put(':');
                }
                json.value(values[i].type(), call.column(i), call.row());
                json.put(',');
                // Stops early, since many arguments may be one large value.
                call.beginText().reserve(json.size());
            }
        }
        give(call, json, object ? Kind.OBJECT : Kind.ARRAY);
    }

    /** Closes the value in place of its last comma. */
    private static void give(Call call, JsonWriter json, byte kind) {
        json.truncate(Math.max(json.size() - 1, 1));
        json.put(kind == Kind.OBJECT ? '}' : ']');
        call.beginText().append(json.array(), 0, json.size());
        call.giveText();
        call.out().setKind(call.row(), kind);
    }
}
