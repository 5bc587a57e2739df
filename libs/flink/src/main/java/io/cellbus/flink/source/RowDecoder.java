package io.cellbus.flink.source;

import io.cellbus.api.Message;
import io.cellbus.client.Received;
import io.cellbus.flink.topic.PrimaryKey;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a message into rows: the payload's columns, then the metadata.
 *
 * @param upsertKey if there is one, a message replaces its key's row, and a tombstone deletes it
 */
record RowDecoder(
        DeserializationSchema<RowData> payloads, @Nullable PrimaryKey upsertKey, List<MetadataColumn> metadata)
        implements Serializable {
    void decode(Received received, SourceOutput<RowData> output) throws IOException {
        Message message = received.message();
        List<RowData> rows = new ArrayList<>(1);
        try {
            if (!message.tombstone()) {
                payloads.deserialize(message.payload().toByteArray(), new ListCollector<>(rows));
            } else if (upsertKey != null) {
                rows.add(upsertKey.deletionOf(
                        Objects.requireNonNull(message.key()).toStringUtf8()));
            }
        } catch (IOException | RuntimeException e) {
            throw new IOException(
                    "Cannot decode offset " + received.offset() + " of partition " + received.partition() + ".", e);
        }
        for (RowData row : rows) {
            if (upsertKey != null && !message.tombstone()) {
                row.setRowKind(RowKind.UPDATE_AFTER);
            }
            output.collect(withMetadata(row, received), received.publishTime().toEpochMilli());
        }
    }

    private RowData withMetadata(RowData row, Received received) {
        if (metadata.isEmpty()) {
            return row;
        }
        GenericRowData values = new GenericRowData(metadata.size());
        for (int i = 0; i < metadata.size(); i++) {
            values.setField(i, metadata.get(i).of(received));
        }
        return new JoinedRowData(row.getRowKind(), row, values);
    }
}
