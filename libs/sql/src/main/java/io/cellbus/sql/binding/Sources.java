package io.cellbus.sql.binding;

import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.algebra.StreamScan;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.shape.ShapeParser;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Binds what stands in FROM. */
final class Sources {
    private Sources() {}

    static Relation bind(SqlNode node, Surroundings surroundings) {
        if (node instanceof SqlIdentifier name) {
            return named(name, surroundings);
        }
        if (Unnesting.isOne(node)) {
            return Unnesting.bind(surroundings.binder().oneRow(), node, false, surroundings);
        }
        SqlCall call = (SqlCall) node;
        SqlParserPos place = call.getParserPosition();
        return switch (call.getKind()) {
            case AS ->
                bind(call.operand(0), surroundings)
                        .qualifiedBy(Names.of(call.operand(1)))
                        .renamed(call.getOperandList().subList(2, call.operandCount()));
            case JOIN -> Joining.bind((SqlJoin) call, surroundings);
            case EXPLICIT_TABLE -> bind(call.operand(0), surroundings);
            case COLLECTION_TABLE -> TimeWindows.bind(call.operand(0), surroundings);
            case SNAPSHOT ->
                throw Refusal.at(
                        place,
                        "FOR SYSTEM_TIME AS OF is not supported. A plain JOIN to a stream over a compacted topic looks"
                                + " up each key's latest message.");
            case LATERAL -> throw Refusal.at(place, "LATERAL is not supported, except before UNNEST.");
            default -> {
                if (!Queries.isQuery(call)) {
                    throw Refusal.at(place, call.getKind().name() + " is not supported.");
                }
                yield Queries.bind(call, surroundings);
            }
        };
    }

    private static Relation named(SqlIdentifier written, Surroundings surroundings) {
        String name = Names.of(written);
        Binder binder = surroundings.binder();
        Surroundings.View view = surroundings.view(name);
        binder.enter(written);
        if (view != null) {
            return Queries.view(view).qualifiedBy(name);
        }
        StreamSource stream = binder.stream(name);
        if (stream == null) {
            throw Refusal.at(written.getParserPosition(), "Unknown stream " + Refusal.excerpt(name) + ".");
        }
        StreamScan scan = binder.counted(new StreamScan(binder.cluster(), stream, written.getParserPosition()));
        List<NamedColumn> columns = new ArrayList<>();
        for (SourceColumn column : scan.columns()) {
            int index = columns.size();
            boolean declared = index < stream.getColumnsCount();
            Value.Role role = Value.Role.NONE;
            if (column.equals(scan.eventTime())) {
                role = Value.Role.EVENT_TIME;
            } else if (!declared && column.equals(StreamScan.PAYLOAD)) {
                role = Value.Role.PAYLOAD;
            }
            NamedColumn.Access access = declared ? NamedColumn.Access.PLAIN : NamedColumn.Access.HIDDEN;
            columns.add(new NamedColumn(name, column.getName(), access, index, shapeOf(column, written, binder), role));
        }
        return new Relation(scan, columns);
    }

    private static @Nullable Shape shapeOf(SourceColumn column, SqlNode stream, Binder binder) {
        String declared = column.getDeclaredType();
        if (column.getType().getType() != Term.Type.JSON || declared.isEmpty()) {
            return null;
        }
        binder.allowance().spendSize(declared.length(), stream.getParserPosition());
        return ShapeParser.parse(declared, binder.types());
    }
}
