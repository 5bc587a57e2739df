package io.cellbus.flink.source;

import io.cellbus.flink.topic.PrimaryKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** What Flink's planner knows of a topic that is read. It takes over the watermarks, to keep one for each partition. */
public final class TopicTableSource implements ScanTableSource, SupportsReadingMetadata, SupportsWatermarkPushDown {
    private final TopicScan scan;
    private final DecodingFormat<DeserializationSchema<RowData>> format;
    private final DataType payloadType;
    private final @Nullable PrimaryKey upsertKey;
    private final @Nullable Integer parallelism;
    private List<MetadataColumn> metadata = List.of();
    private DataType producedType;
    private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

    public TopicTableSource(
            TopicScan scan,
            DecodingFormat<DeserializationSchema<RowData>> format,
            DataType payloadType,
            @Nullable PrimaryKey upsertKey,
            @Nullable Integer parallelism) {
        this.scan = scan;
        this.format = format;
        this.payloadType = payloadType;
        this.upsertKey = upsertKey;
        this.parallelism = parallelism;
        this.producedType = payloadType;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return upsertKey == null
                ? format.getChangelogMode()
                : ChangelogMode.newBuilder()
                        .addContainedKind(RowKind.UPDATE_AFTER)
                        .addContainedKind(RowKind.DELETE)
                        .keyOnlyDeletes(true)
                        .build();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        TopicSource source = new TopicSource(
                scan, new RowDecoder(format.createRuntimeDecoder(context, payloadType), upsertKey, metadata));
        TypeInformation<RowData> rows = context.createTypeInformation(producedType);
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(ProviderContext provider, StreamExecutionEnvironment job) {
                DataStreamSource<RowData> stream = job.fromSource(source, watermarks, asSummaryString(), rows);
                provider.generateUid("cellbus").ifPresent(stream::uid);
                return stream;
            }

            @Override
            public boolean isBounded() {
                return scan.bounded();
            }

            @Override
            public Optional<Integer> getParallelism() {
                return Optional.ofNullable(parallelism);
            }
        };
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        Map<String, DataType> types = new LinkedHashMap<>();
        for (MetadataColumn column : MetadataColumn.values()) {
            types.put(column.key(), column.type());
        }
        return types;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {
        metadata = keys.stream().map(MetadataColumn::named).toList();
        producedType = produced;
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
        watermarks = strategy;
    }

    @Override
    public DynamicTableSource copy() {
        TopicTableSource copy = new TopicTableSource(scan, format, payloadType, upsertKey, parallelism);
        copy.metadata = metadata;
        copy.producedType = producedType;
        copy.watermarks = watermarks;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Cellbus topic " + scan.address().topic();
    }
}
