package io.cellbus.flink.sink;

import io.cellbus.client.Cellbus;
import io.cellbus.client.DurableAppender;
import io.cellbus.flink.topic.StateFormat;
import io.cellbus.flink.topic.TopicAddress;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/**
 * A topic as a Flink sink. Flink keeps the writer's batches in its checkpoint, commits them once that is complete, and
 * commits them again after a restart. The cell then drops what it already has.
 */
record TopicSink(TopicAddress address, RowEncoder encoder) implements Sink<RowData>, SupportsCommitter<HeldBatch> {
    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
        try {
            encoder.payloads().open(context.asSerializationSchemaInitializationContext());
        } catch (Exception e) {
            throw new IOException("Cannot open the table's format.", e);
        }
        return new HoldingWriter(address, encoder);
    }

    @Override
    public Committer<HeldBatch> createCommitter(CommitterInitContext context) {
        Cellbus cellbus = address.connect();
        DurableAppender appender = cellbus.durableAppender(address.topic());
        return new Committer<>() {
            @Override
            public void commit(Collection<CommitRequest<HeldBatch>> requests) {
                requests.stream()
                        .map(CommitRequest::getCommittable)
                        .sorted(Comparator.comparingLong(HeldBatch::sequence))
                        .forEachOrdered(held -> appender.append(held.batch(), held.partitions()));
            }

            @Override
            public void close() {
                cellbus.close();
            }
        };
    }

    @Override
    public SimpleVersionedSerializer<HeldBatch> getCommittableSerializer() {
        return new StateFormat<>(HeldBatch::write, HeldBatch::read);
    }
}
