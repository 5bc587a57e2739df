package io.cellbus.streaming.planning;

import com.google.protobuf.util.Durations;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.StreamColumn;
import io.cellbus.api.v1.StreamStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.sql.query.StreamColumns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a stream as it was put into what the planner reads. */
public final class StreamDefinitions {
    private static final int MAX_COLUMNS = 1000;
    private static final String PUBLISH_TIME = "_publish_time";
    private static final Set<Term.Type> TIMES = Set.of(Term.Type.TIMESTAMP, Term.Type.INTEGER, Term.Type.TEXT);

    private StreamDefinitions() {}

    /** The schema is needed only if the stream declares no columns. */
    public static StoredStream compile(SqlStream spec, Topic topic, Optional<Schema> schema) {
        List<StreamColumn> columns = spec.getColumnsCount() > 0
                ? spec.getColumnsList()
                : SchemaColumns.of(schema.orElseThrow(() ->
                        Reason.INVALID_ARGUMENT.because("The topic has no schema, so the stream needs columns, such as"
                                + " [{\"name\": \"id\", \"type\": \"BIGINT\"}].")));
        requireFewEnough(columns.size());
        StreamSource.Builder source = StreamSource.newBuilder()
                .setStream(spec.getName())
                .setTopic(spec.getTopic())
                .setTable(topic.getCompacted())
                .setLateness(Durations.toMicros(spec.getLateness()))
                .setIdleTimeout(Durations.toMicros(spec.getIdleTimeout()))
                .setMaxAhead(Durations.toMicros(spec.getMaxAhead()));
        Map<String, Integer> indexes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (StreamColumn column : columns) {
            if (indexes.put(column.getName(), source.getColumnsCount()) != null) {
                throw Reason.INVALID_ARGUMENT.because("The column \"" + Texts.cut(column.getName(), 60)
                        + "\" comes twice, as names match in any case. Declare one under another name, with a path.");
            }
            source.addColumns(StreamColumns.compile(column.getName(), column.getType(), column.getPath()));
        }
        if (!spec.getEventTime().isEmpty() && !spec.getEventTime().equalsIgnoreCase(PUBLISH_TIME)) {
            source.setEventTime(requireTime(spec.getEventTime(), indexes.get(spec.getEventTime()), source));
        }
        StreamStatus.Builder status =
                StreamStatus.newBuilder().addAllColumns(columns).setTable(topic.getCompacted());
        return StoredStream.newBuilder()
                .setSpec(spec.toBuilder().setStatus(status).build().toByteString())
                .setSource(source)
                .build();
    }

    static void requireFewEnough(int columns) {
        if (columns > MAX_COLUMNS) {
            throw Reason.TOO_LARGE.because(
                    "A stream has " + MAX_COLUMNS + " columns at most. Declare those that queries need.");
        }
    }

    private static int requireTime(String name, @Nullable Integer index, StreamSource.Builder source) {
        if (index == null) {
            throw Reason.INVALID_ARGUMENT.because(
                    "eventTime is \"" + Texts.cut(name, 60) + "\", which is not one of the stream's columns.");
        }
        SourceColumn column = source.getColumns(index);
        if (!TIMES.contains(column.getType().getType())) {
            throw Reason.INVALID_ARGUMENT.because("eventTime is a column of type " + column.getDeclaredType()
                    + ". It must be a TIMESTAMP, a BIGINT of epoch milliseconds or a VARCHAR in ISO 8601.");
        }
        return index;
    }

    /** Whether a plan that was made over one definition means the same over the other: it at most adds columns. */
    public static boolean isExtendedBy(StreamSource before, StreamSource after) {
        return settingsOf(before).equals(settingsOf(after))
                && Set.copyOf(after.getColumnsList()).containsAll(before.getColumnsList());
    }

    private static StreamSource settingsOf(StreamSource source) {
        StreamSource.Builder settings = source.toBuilder().clearColumns().clearEventTime();
        return (source.hasEventTime() ? settings.addColumns(source.getColumns(source.getEventTime())) : settings)
                .build();
    }
}
