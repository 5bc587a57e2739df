package io.cellbus.flink.sink;

import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.flink.topic.PrimaryKey;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row into a message. The row has the payload's columns, then the metadata.
 *
 * @param upserts a deletion becomes a tombstone, as the format cannot express one
 */
record RowEncoder(
        SerializationSchema<RowData> payloads,
        Form form,
        int payloadWidth,
        @Nullable PrimaryKey key,
        boolean upserts,
        List<String> metadata)
        implements Serializable {
    static final String KEY = "key";
    static final String SUBJECT = "subject";
    static final String HEADERS = "headers";

    /** Throws for a payload that the cell would refuse, which must not get into a checkpoint. */
    Message encode(RowData row) throws IOException {
        // Flink sends the row before an update if a filter may drop the one after.
        boolean removed = row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
        if (key != null && upserts && removed) {
            return withMetadata(Message.tombstone(key.of(row)), row);
        }
        byte[] payload = payloads.serialize(payloadOf(row));
        if (payload == null) {
            throw Reason.INVALID_ARGUMENT.because("The format gave no payload for a row, as raw does for NULL.");
        }
        Payloads.requireValid(form, payload, 0, payload.length);
        Message message = Message.of(form, UnsafeByteOperations.unsafeWrap(payload));
        return withMetadata(key == null ? message : message.withKey(key.of(row)), row);
    }

    private RowData payloadOf(RowData row) {
        return metadata.isEmpty()
                ? row
                : ProjectedRowData.from(IntStream.range(0, payloadWidth).toArray())
                        .replaceRow(row);
    }

    private Message withMetadata(Message bare, RowData row) {
        Message message = bare;
        for (int i = 0; i < metadata.size(); i++) {
            int column = payloadWidth + i;
            if (!row.isNullAt(column)) {
                message = switch (metadata.get(i)) {
                    case KEY -> message.withKey(row.getString(column).toString());
                    case SUBJECT -> message.withSubject(row.getString(column).toString());
                    default -> message.withHeaders(headers(row.getMap(column)));
                };
            }
        }
        return message;
    }

    private static Map<String, String> headers(MapData map) {
        Map<String, String> headers = new LinkedHashMap<>();
        ArrayData names = map.keyArray();
        ArrayData values = map.valueArray();
        for (int i = 0; i < map.size(); i++) {
            if (!names.isNullAt(i) && !values.isNullAt(i)) {
                headers.put(names.getString(i).toString(), values.getString(i).toString());
            }
        }
        return headers;
    }
}
