package io.cellbus.flink;

import io.cellbus.api.Form;
import io.cellbus.flink.sink.TopicTableSink;
import io.cellbus.flink.source.TopicScan;
import io.cellbus.flink.source.TopicTableSource;
import io.cellbus.flink.topic.PrimaryKey;
import io.cellbus.flink.topic.TopicAddress;
import java.net.URL;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The tables with {@code 'connector' = 'cellbus'}. */
public final class CellbusTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private enum Startup {
        EARLIEST,
        LATEST
    }

    private static final ConfigOption<String> TOPIC = text("topic").noDefaultValue();
    private static final ConfigOption<String> URL = text("url").defaultValue("http://127.0.0.1:7070");
    private static final ConfigOption<String> WORKSPACE = text("workspace").defaultValue("default");
    private static final ConfigOption<String> TOKEN_FILE = text("token-file").noDefaultValue();
    private static final ConfigOption<String> TRUST_FILE = text("trust-file").noDefaultValue();
    private static final ConfigOption<Startup> STARTUP =
            ConfigOptions.key("scan.startup.mode").enumType(Startup.class).defaultValue(Startup.EARLIEST);
    private static final ConfigOption<Boolean> BOUNDED =
            ConfigOptions.key("scan.bounded").booleanType().noDefaultValue();
    private static final ConfigOption<Duration> DISCOVERY =
            ConfigOptions.key("scan.discovery-interval").durationType().defaultValue(Duration.ofSeconds(5));

    private static ConfigOptions.TypedConfigOptionBuilder<String> text(String key) {
        return ConfigOptions.key(key).stringType();
    }

    @Override
    public String factoryIdentifier() {
        return "cellbus";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(TOPIC);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(
                URL,
                WORKSPACE,
                TOKEN_FILE,
                TRUST_FILE,
                STARTUP,
                BOUNDED,
                DISCOVERY,
                FactoryUtil.FORMAT,
                FactoryUtil.SOURCE_PARALLELISM,
                FactoryUtil.SINK_PARALLELISM);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = helper(context);
        DecodingFormat<DeserializationSchema<RowData>> format =
                helper.discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT);
        helper.validate();
        ReadableConfig options = helper.getOptions();
        if (options.get(DISCOVERY).toMillis() < 1) {
            throw new ValidationException("'" + DISCOVERY.key() + "' must be at least 1 ms.");
        }
        TopicScan scan = new TopicScan(
                address(options),
                options.get(STARTUP) == Startup.LATEST,
                options.getOptional(BOUNDED).orElse(isBatchJob(context)),
                options.get(DISCOVERY));
        return new TopicTableSource(
                scan,
                format,
                context.getPhysicalRowDataType(),
                format.getChangelogMode().containsOnly(RowKind.INSERT) ? key(context) : null,
                options.get(FactoryUtil.SOURCE_PARALLELISM));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        FactoryUtil.TableFactoryHelper helper = helper(context);
        EncodingFormat<SerializationSchema<RowData>> format =
                helper.discoverEncodingFormat(SerializationFormatFactory.class, FactoryUtil.FORMAT);
        helper.validate();
        ReadableConfig options = helper.getOptions();
        return new TopicTableSink(
                new TopicTableSink.Settings(
                        address(options),
                        options.get(FactoryUtil.FORMAT).endsWith("json") ? Form.JSON : Form.BYTES,
                        context.getPhysicalRowDataType(),
                        key(context),
                        options.get(FactoryUtil.SINK_PARALLELISM),
                        isBatchJob(context) || takesCheckpoints(context)),
                format);
    }

    private static boolean isBatchJob(Context context) {
        return context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    }

    private static boolean takesCheckpoints(Context context) {
        return context.getConfiguration()
                .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .filter(interval -> interval.toMillis() > 0)
                .isPresent();
    }

    /** The format is JSON unless another is named, with times and numbers as Cellbus's own SQL writes them. */
    private FactoryUtil.TableFactoryHelper helper(Context context) {
        Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
        if (options.containsKey("token")) {
            throw new ValidationException("Flink copies a table's options into plans and catalogs, so the token is no"
                    + " option. Give a 'token-file', or set " + TopicAddress.TOKEN_VARIABLE + " for Flink.");
        }
        options.putIfAbsent(FactoryUtil.FORMAT.key(), "json");
        if ("json".equals(options.get(FactoryUtil.FORMAT.key()))) {
            options.putIfAbsent("json.timestamp-format.standard", "ISO-8601");
            options.putIfAbsent("json.encode.decimal-as-plain-number", "true");
        }
        return FactoryUtil.createTableFactoryHelper(
                this,
                new FactoryUtil.DefaultDynamicTableContext(
                        context.getObjectIdentifier(),
                        context.getCatalogTable().copy(options),
                        context.getEnrichmentOptions(),
                        context.getConfiguration(),
                        context.getClassLoader(),
                        context.isTemporary()));
    }

    private static TopicAddress address(ReadableConfig options) {
        return new TopicAddress(
                options.get(URL),
                options.get(WORKSPACE),
                options.get(TOPIC),
                options.get(TOKEN_FILE),
                options.get(TRUST_FILE));
    }

    private static @Nullable PrimaryKey key(Context context) {
        int[] columns = context.getPrimaryKeyIndexes();
        return columns.length == 0
                ? null
                : new PrimaryKey((RowType) context.getPhysicalRowDataType().getLogicalType(), columns);
    }
}
