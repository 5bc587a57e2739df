package io.cellbus.sql.query;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Streams for the tests that only plan. */
final class Catalog {
    private static final Map<String, StreamSource> STREAMS = Maps.uniqueIndex(
            List.of(
                    stream("t", "a INT", "b INT"),
                    stream("eu.new-orders", "ts TIMESTAMP", "k TEXT", "items ARRAY<ROW<sku TEXT, qty INT>>", "a.b INT"),
                    stream(
                            "words",
                            "value INT",
                            "user TEXT",
                            "time TIMESTAMP",
                            "year INT",
                            "order INT",
                            "end INT",
                            "uuid TEXT")),
            StreamSource::getStream);

    private Catalog() {}

    static @Nullable StreamSource find(String name) {
        return STREAMS.get(name.toLowerCase(Locale.ROOT));
    }

    static Plan plan(String sql) {
        return QueryPlanner.plan(sql, Catalog::find, true).plan();
    }

    private static StreamSource stream(String name, String... columns) {
        StreamSource.Builder stream = StreamSource.newBuilder().setStream(name).setTopic(name);
        for (String column : columns) {
            List<String> parts = Splitter.on(' ').limit(2).splitToList(column);
            stream.addColumns(StreamColumns.compile(parts.getFirst(), parts.getLast(), ""));
        }
        return stream.build();
    }
}
