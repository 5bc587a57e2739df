package io.cellbus.bench.sql;

import io.cellbus.bench.driver.Tally;
import java.io.IOException;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.UserCodeClassLoader;

/** The connector "bench": a source of the bids in memory, and a sink that tallies its rows, both in Flink's JSON. */
public final class FlinkTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public String factoryIdentifier() {
        return "bench";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(FactoryUtil.FORMAT);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
        return new Memory(
                FactoryUtil.createTableFactoryHelper(this, context)
                        .discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT),
                context.getPhysicalRowDataType());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
        return new Results(
                FactoryUtil.createTableFactoryHelper(this, context)
                        .discoverEncodingFormat(SerializationFormatFactory.class, FactoryUtil.FORMAT),
                context.getPhysicalRowDataType());
    }

    private record Memory(DecodingFormat<DeserializationSchema<RowData>> format, DataType type)
            implements ScanTableSource {
        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return SourceProvider.of(new DataGeneratorSource<>(
                    new Decoding(format.createRuntimeDecoder(context, type)),
                    FlinkJob.current().count(),
                    context.<RowData>createTypeInformation(type)));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "bids";
        }
    }

    private record Decoding(DeserializationSchema<RowData> json) implements GeneratorFunction<Long, RowData> {
        @Override
        public void open(SourceReaderContext context) throws Exception {
            json.open(new DeserializationSchema.InitializationContext() {
                @Override
                public MetricGroup getMetricGroup() {
                    return context.metricGroup();
                }

                @Override
                public UserCodeClassLoader getUserCodeClassLoader() {
                    return context.getUserCodeClassLoader();
                }
            });
        }

        @Override
        public RowData map(Long number) throws Exception {
            return json.deserialize(FlinkJob.current().bid(number.intValue()));
        }
    }

    private record Results(EncodingFormat<SerializationSchema<RowData>> format, DataType type)
            implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.insertOnly();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(new Counting(format.createRuntimeEncoder(context, type)));
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "results";
        }
    }

    private record Counting(SerializationSchema<RowData> json) implements Sink<RowData> {
        @Override
        public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
            try {
                json.open(context.asSerializationSchemaInitializationContext());
            } catch (Exception e) {
                throw new IOException(e);
            }
            Tally rows = new Tally(0);
            return new SinkWriter<>() {
                @Override
                public void write(RowData row, SinkWriter.Context unused) {
                    rows.add(json.serialize(row));
                }

                @Override
                public void flush(boolean endOfInput) {
                    if (endOfInput) {
                        FlinkJob.current().finished(rows);
                    }
                }

                @Override
                public void close() {}
            };
        }
    }
}
