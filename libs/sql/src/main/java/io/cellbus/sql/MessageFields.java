package io.cellbus.sql;

import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Resolves the names in an expression over one message, each to a column of a row that it builds as it goes. */
final class MessageFields {
    private static final Term PAYLOAD =
            Term.newBuilder().setPath(Term.Path.getDefaultInstance()).build();

    private final Map<Term, Integer> indexes = new HashMap<>();
    private final List<Term> columns = new ArrayList<>();

    SqlNode resolve(SqlNode node) {
        return switch (node) {
            case SqlIdentifier name -> name(name);
            case SqlCall call -> call(call);
            default -> node;
        };
    }

    RelDataType row(Types types) {
        RelDataTypeFactory.Builder row = types.builder();
        for (int index = 0; index < columns.size(); index++) {
            row.add("$" + index, types.of(columns.get(index).hasPath() ? Term.Type.JSON : Term.Type.TEXT));
        }
        return row.build();
    }

    Term column(RexInputRef column) {
        return columns.get(column.getIndex());
    }

    boolean isPayload(RexInputRef column) {
        return column(column).equals(PAYLOAD);
    }

    private SqlNode call(SqlCall call) {
        SqlParserPos place = call.getParserPosition();
        if (call.getKind() == SqlKind.ITEM
                && is(call.operand(0), "headers")
                && call.operand(1) instanceof SqlCharStringLiteral name) {
            return columnFor(header(name.getValueAs(String.class)), place);
        }
        if (call.getKind() == SqlKind.CAST && is(call.operand(0), "payload") && Types.isText(call.operand(1))) {
            SqlNode text = columnFor(part(Term.Part.PAYLOAD_TEXT), place);
            return new SqlBasicCall(call.getOperator(), List.of(text, call.operand(1)), place);
        }
        return new SqlBasicCall(
                call.getOperator(),
                call.getOperandList().stream().map(this::resolve).toList(),
                place);
    }

    private SqlNode name(SqlIdentifier name) {
        SqlParserPos place = name.getParserPosition();
        if (name.isStar()) {
            throw Refusal.at(place, "A * is not a field.");
        }
        Deque<String> steps = new ArrayDeque<>(name.names);
        Term start = switch (steps.pop().toLowerCase(Locale.ROOT)) {
            case "payload" -> PAYLOAD;
            case "key" -> part(Term.Part.KEY);
            case "subject" -> part(Term.Part.SUBJECT);
            case "headers" -> {
                if (steps.size() != 1) {
                    throw Refusal.at(place, "A header is written headers['name'], with its name in single quotes.");
                }
                yield header(steps.pop());
            }
            default -> throw Refusal.at(place, unknown(name));
        };
        SqlNode resolved = columnFor(start, place);
        for (String step : steps) {
            resolved = new SqlBasicCall(
                    Operators.FIELD, List.of(resolved, SqlLiteral.createCharString(step, place)), place);
        }
        return resolved;
    }

    private static String unknown(SqlIdentifier name) {
        String written = Refusal.excerpt(String.join(".", name.names));
        if (name.isSimple() && name.isComponentQuoted(0)) {
            return "Unknown name \"" + written + "\". Text goes in single quotes: '" + written + "'.";
        }
        if (name.names.getFirst().equalsIgnoreCase("header")) {
            return "Unknown name " + written + ". A header is written headers['name'].";
        }
        return "Unknown name " + written + ". A field of the payload is written payload." + written
                + (name.isSimple() ? ", and text is written '" + written + "'." : ".");
    }

    private SqlNode columnFor(Term term, SqlParserPos place) {
        if (indexes.putIfAbsent(term, columns.size()) == null) {
            columns.add(term);
        }
        return new SqlIdentifier("$" + indexes.get(term), place);
    }

    private static boolean is(SqlNode node, String name) {
        return node instanceof SqlIdentifier written
                && written.isSimple()
                && written.getSimple().equalsIgnoreCase(name);
    }

    private static Term header(String name) {
        return Term.newBuilder().setHeader(name).build();
    }

    private static Term part(Term.Part part) {
        return Term.newBuilder().setPart(part).build();
    }
}
