package io.cellbus.flink.sink;

import io.cellbus.api.Form;
import io.cellbus.flink.topic.PrimaryKey;
import io.cellbus.flink.topic.TopicAddress;
import io.vertx.core.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** What Flink's planner knows of a topic that is written. */
public final class TopicTableSink implements DynamicTableSink, SupportsWritingMetadata {
    /**
     * What the table and the job have set.
     *
     * @param checkpointed the job takes checkpoints, or is a batch job, which commits at its end
     */
    public record Settings(
            TopicAddress address,
            Form form,
            DataType payloadType,
            @Nullable PrimaryKey key,
            @Nullable Integer parallelism,
            boolean checkpointed) {}

    private final Settings settings;
    private final EncodingFormat<SerializationSchema<RowData>> format;
    private List<String> metadata = List.of();

    public TopicTableSink(Settings settings, EncodingFormat<SerializationSchema<RowData>> format) {
        this.settings = settings;
        this.format = format;
    }

    private boolean upserts() {
        return settings.key != null && format.getChangelogMode().containsOnly(RowKind.INSERT);
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return upserts() ? ChangelogMode.upsert() : format.getChangelogMode();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (!settings.checkpointed) {
            throw new ValidationException("Rows reach the topic " + settings.address.topic()
                    + " when their checkpoint completes. Set 'execution.checkpointing.interval', for example to '1s'.");
        }
        RowEncoder encoder = new RowEncoder(
                format.createRuntimeEncoder(context, settings.payloadType),
                settings.form,
                DataType.getFieldCount(settings.payloadType),
                settings.key,
                upserts(),
                metadata);
        return SinkV2Provider.of(new TopicSink(settings.address, encoder), settings.parallelism);
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        Map<String, DataType> types = new LinkedHashMap<>();
        types.put(RowEncoder.KEY, DataTypes.STRING());
        types.put(RowEncoder.SUBJECT, DataTypes.STRING());
        types.put(RowEncoder.HEADERS, DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING()));
        if (settings.key != null) {
            types.remove(RowEncoder.KEY);
        }
        return types;
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {
        metadata = List.copyOf(keys);
    }

    @Override
    public DynamicTableSink copy() {
        TopicTableSink copy = new TopicTableSink(settings, format);
        copy.metadata = metadata;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Cellbus topic " + settings.address.topic();
    }
}
