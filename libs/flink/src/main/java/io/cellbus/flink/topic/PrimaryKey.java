package io.cellbus.flink.topic;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A table's primary key as a message's key, in the form that Cellbus's own queries give it: one column as plain text,
 * and several as a JSON array.
 */
public final class PrimaryKey implements Serializable {
    private static final long serialVersionUID = 1;
    private static final JsonFactory JSON = new JsonFactory();

    private enum Kind {
        TEXT,
        WHOLE,
        DECIMAL,
        BOOLEAN,
        DATE,
        TIMESTAMP
    }

    private record Column(int index, LogicalType type, Kind kind, RowData.FieldGetter getter) implements Serializable {
        Column(int index, LogicalType type) {
            this(index, type, kindOf(type), RowData.createFieldGetter(type, index));
        }

        private static Kind kindOf(LogicalType type) {
            return switch (type.getTypeRoot()) {
                case CHAR, VARCHAR -> Kind.TEXT;
                case TINYINT, SMALLINT, INTEGER, BIGINT -> Kind.WHOLE;
                case DECIMAL -> Kind.DECIMAL;
                case BOOLEAN -> Kind.BOOLEAN;
                case DATE -> Kind.DATE;
                case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Kind.TIMESTAMP;
                default ->
                    throw new ValidationException("A primary key cannot have a column of the type "
                            + type.asSummaryString() + ". Use text, exact numbers, booleans, dates or timestamps.");
            };
        }

        String textIn(RowData row) {
            Object value = Objects.requireNonNull(getter.getFieldOrNull(row), "A primary key's column is NULL.");
            return switch (kind) {
                case TEXT, WHOLE, BOOLEAN -> value.toString();
                case DECIMAL ->
                    ((DecimalData) value).toBigDecimal().stripTrailingZeros().toPlainString();
                case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
                case TIMESTAMP -> ((TimestampData) value).toInstant().toString();
            };
        }

        Object valueOf(String text) {
            return switch (kind) {
                case TEXT -> StringData.fromString(text);
                case WHOLE -> whole(text);
                case DECIMAL ->
                    Objects.requireNonNull(DecimalData.fromBigDecimal(
                            new BigDecimal(text),
                            ((DecimalType) type).getPrecision(),
                            ((DecimalType) type).getScale()));
                case BOOLEAN -> Boolean.valueOf(text);
                case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
                case TIMESTAMP -> TimestampData.fromInstant(Instant.parse(text));
            };
        }

        private Object whole(String text) {
            return switch (type.getTypeRoot()) {
                case TINYINT -> Byte.valueOf(text);
                case SMALLINT -> Short.valueOf(text);
                case INTEGER -> Integer.valueOf(text);
                default -> Long.valueOf(text);
            };
        }
    }

    private final int width;
    private final List<Column> columns;

    public PrimaryKey(RowType row, int[] indexes) {
        this.width = row.getFieldCount();
        this.columns = Arrays.stream(indexes)
                .mapToObj(index -> new Column(index, row.getTypeAt(index)))
                .toList();
    }

    public String of(RowData row) throws IOException {
        if (columns.size() == 1) {
            String text = columns.get(0).textIn(row);
            if (!text.isEmpty() && !text.equals("null") && !text.startsWith("\"")) {
                return text;
            }
        }
        StringWriter key = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(key)) {
            if (columns.size() > 1) {
                json.writeStartArray();
            }
            for (Column column : columns) {
                switch (column.kind) {
                    case WHOLE, DECIMAL, BOOLEAN -> json.writeRawValue(column.textIn(row));
                    case TEXT, DATE, TIMESTAMP -> json.writeString(column.textIn(row));
                }
            }
            if (columns.size() > 1) {
                json.writeEndArray();
            }
        }
        return key.toString();
    }

    /** The deletion that a tombstone stands for: the key's columns, and NULL in the others. */
    public RowData deletionOf(String key) throws IOException {
        GenericRowData row = new GenericRowData(RowKind.DELETE, width);
        try {
            List<String> texts = columns.size() == 1 && !key.startsWith("\"") ? List.of(key) : scalarsIn(key);
            if (texts.size() != columns.size()) {
                throw new IOException("It has " + texts.size() + " values.");
            }
            for (int i = 0; i < texts.size(); i++) {
                row.setField(columns.get(i).index, columns.get(i).valueOf(texts.get(i)));
            }
        } catch (IOException | RuntimeException e) {
            throw new IOException("The tombstone's key does not fit the table's primary key.", e);
        }
        return row;
    }

    private static List<String> scalarsIn(String key) throws IOException {
        List<String> texts = new ArrayList<>();
        try (JsonParser json = JSON.createParser(key)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                    texts.add(json.getText());
                }
            }
        }
        return texts;
    }
}
