package io.cellbus.flink.source;

import io.cellbus.flink.topic.StateFormat;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.UserCodeClassLoader;

/** A topic as a Flink source, with a split for each partition. */
record TopicSource(TopicScan scan, RowDecoder decoder)
        implements Source<RowData, PartitionSplit, PartitionDealer.State> {
    @Override
    public Boundedness getBoundedness() {
        return scan.bounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, PartitionSplit> createReader(SourceReaderContext context) throws Exception {
        decoder.payloads().open(new DeserializationSchema.InitializationContext() {
            @Override
            public MetricGroup getMetricGroup() {
                return context.metricGroup().addGroup("deserializer");
            }

            @Override
            public UserCodeClassLoader getUserCodeClassLoader() {
                return context.getUserCodeClassLoader();
            }
        });
        return new TopicReader(scan.address(), decoder, context);
    }

    @Override
    public PartitionDealer createEnumerator(SplitEnumeratorContext<PartitionSplit> context) {
        return restoreEnumerator(context, PartitionDealer.State.FRESH);
    }

    @Override
    public PartitionDealer restoreEnumerator(
            SplitEnumeratorContext<PartitionSplit> context, PartitionDealer.State state) {
        return new PartitionDealer(scan, context, state);
    }

    @Override
    public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
        return new StateFormat<>(PartitionSplit::write, PartitionSplit::read);
    }

    @Override
    public SimpleVersionedSerializer<PartitionDealer.State> getEnumeratorCheckpointSerializer() {
        return new StateFormat<>(PartitionDealer.State::write, PartitionDealer.State::read);
    }
}
