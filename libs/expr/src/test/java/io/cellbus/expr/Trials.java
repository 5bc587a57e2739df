package io.cellbus.expr;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.util.List;
import java.util.stream.IntStream;

/** Runs expressions on messages, and spells each result with its faults, as in {@code NULL !wrongType}. */
final class Trials {
    private Trials() {}

    static MessageRows rows(List<Message> messages) {
        return fill(new MessageRows(), messages);
    }

    /** Gives each message an array of its own, which ends with it. */
    static MessageRows fill(MessageRows rows, List<Message> messages) {
        rows.clear();
        for (Message message : messages) {
            BatchBuilder builder = new BatchBuilder(0);
            builder.add(message);
            byte[] record = builder.build(Codec.NONE, Producer.NONE)
                    .records()
                    .toByteString()
                    .toByteArray();
            RecordReader reader = new RecordReader(Region.of(record));
            reader.next();
            rows.add(reader);
        }
        return rows;
    }

    static int[] all(Rows rows) {
        return IntStream.range(0, rows.size()).toArray();
    }

    static String run(String source, String json) {
        return run(source, Message.json(json));
    }

    static String run(String source, Message message) {
        Faults faults = new Faults();
        return values(Notation.expression(source), rows(List.of(message)), faults)
                        .getFirst()
                + (faults.notJson() > 0 ? " !notJson" : "")
                + (faults.wrongType() > 0 ? " !wrongType" : "")
                + (faults.failed() > 0 ? " !failed" : "");
    }

    static List<String> values(Expression expression, Rows rows, Faults faults) {
        Projection projection = Projection.of(List.of(expression));
        Column results = new Column(rows.size());
        projection.evaluate(rows, all(rows), rows.size(), List.of(results), faults);
        return IntStream.of(all(rows))
                .mapToObj(row -> spell(projection.types().getFirst(), results, row))
                .toList();
    }

    static String spell(Term.Type type, Column column, int row) {
        return switch (column.kind(row)) {
            case Kind.NULL -> "NULL";
            case Kind.FALSE -> "FALSE";
            case Kind.TRUE -> "TRUE";
            case Kind.DOUBLE -> column.getDouble(row) + "d";
            case Kind.TEXT -> "'" + column.getString(row) + "'";
            case Kind.EXACT, Kind.BIG ->
                switch (type) {
                    case DATE -> Times.date(column.getLong(row)).toString();
                    case TIMESTAMP -> Times.format(column.getLong(row));
                    default -> column.getDecimal(row).toPlainString();
                };
            default -> column.getString(row);
        };
    }
}
