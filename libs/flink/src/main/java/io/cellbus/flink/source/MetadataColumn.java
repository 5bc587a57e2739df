package io.cellbus.flink.source;

import io.cellbus.api.Message;
import io.cellbus.client.Received;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** What a table may read of a message besides its payload. */
enum MetadataColumn {
    PARTITION,
    OFFSET,
    PUBLISH_TIME,
    KEY,
    ID,
    SUBJECT,
    HEADERS;

    String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static MetadataColumn named(String key) {
        return valueOf(key.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    DataType type() {
        return switch (this) {
            case PARTITION -> DataTypes.INT().notNull();
            case OFFSET -> DataTypes.BIGINT().notNull();
            case PUBLISH_TIME -> DataTypes.TIMESTAMP_LTZ(3).notNull();
            case KEY, ID, SUBJECT -> DataTypes.STRING();
            case HEADERS -> DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING());
        };
    }

    @Nullable
    Object of(Received received) {
        Message message = received.message();
        return switch (this) {
            case PARTITION -> received.partition();
            case OFFSET -> received.offset();
            case PUBLISH_TIME -> TimestampData.fromInstant(received.publishTime());
            case KEY ->
                message.key() == null
                        ? null
                        : StringData.fromString(message.key().toStringUtf8());
            case ID -> StringData.fromString(message.id());
            case SUBJECT -> StringData.fromString(message.subject());
            case HEADERS -> {
                Map<StringData, StringData> headers = new LinkedHashMap<>();
                message.headers()
                        .forEach((name, value) ->
                                headers.put(StringData.fromString(name), StringData.fromString(value)));
                yield new GenericMapData(headers);
            }
        };
    }
}
