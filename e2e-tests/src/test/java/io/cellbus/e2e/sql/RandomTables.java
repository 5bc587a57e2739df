package io.cellbus.e2e.sql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import io.cellbus.api.Message;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.engine.flow.Driver;
import io.cellbus.sql.query.StreamColumns;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The streams a and b and the table t, full of NULLs and repeated values, for the engine and for PostgreSQL. */
final class RandomTables {
    private static final Instant START = Instant.parse("2024-03-01T10:00:00Z");
    private static final int LATENESS_SECONDS = 4;
    private static final Map<String, String> COLUMNS = ImmutableMap.of(
            "id", "BIGINT", "k", "BIGINT", "v", "BIGINT", "d", "DECIMAL(10, 2)", "s", "VARCHAR", "ts", "TIMESTAMP");

    private final int seed;
    private final Random random;
    private final Map<String, List<ObjectNode>> streams;

    /** The messages of t, in which a row with only an id is a tombstone. */
    private final List<ObjectNode> changes;

    /** Seed 0 leaves b empty. */
    RandomTables(int seed) {
        this.seed = seed;
        this.random = new Random(seed * 7919L);
        this.streams = Map.of("a", rows(random.nextInt(8, 20)), "b", rows(seed == 0 ? 0 : random.nextInt(4, 16)));
        this.changes = rows(14);
        for (ObjectNode change : changes) {
            (random.nextInt(5) == 0 ? change.removeAll() : change).put("id", random.nextInt(7));
        }
    }

    /** Times rise, but for disorder within the lateness. */
    private List<ObjectNode> rows(int count) {
        List<ObjectNode> rows = new ArrayList<>();
        for (int id = 0; id < count; id++) {
            ObjectNode row = JsonNodeFactory.instance
                    .objectNode()
                    .put("k", random.nextInt(4))
                    .put("v", random.nextInt(5))
                    .put("d", BigDecimal.valueOf(5L * random.nextInt(-2, 7), 1))
                    .put("s", List.of("x", "y", "", "é").get(random.nextInt(4)));
            for (String column : List.of("k", "v", "d", "s")) {
                if (random.nextInt(6) == 0) {
                    row.putNull(column);
                }
            }
            Instant time = START.plusSeconds(30L * id / count + random.nextInt(LATENESS_SECONDS + 1));
            rows.add(row.put("id", id).put("ts", time.toString()));
        }
        return rows;
    }

    static StreamSource definitionOf(String name) {
        StreamSource.Builder stream = StreamSource.newBuilder()
                .setStream(name)
                .setTopic(name)
                .setTable(name.equals("t"))
                .setEventTime(COLUMNS.size() - 1)
                .setLateness(LATENESS_SECONDS * 1_000_000L);
        COLUMNS.forEach((column, type) -> stream.addColumns(StreamColumns.compile(column, type, "")));
        return stream.build();
    }

    /** Puts the tables in a schema of their own. */
    void createIn(Connection database) throws SQLException {
        Map<Integer, ObjectNode> latest = new HashMap<>();
        changes.forEach(
                change -> latest.compute(change.get("id").asInt(), (_, _) -> change.size() == 1 ? null : change));
        Map<String, Collection<ObjectNode>> tables = new HashMap<>(streams);
        tables.put("t", latest.values());
        try (Statement statement = database.createStatement()) {
            statement.execute("CREATE SCHEMA " + this);
            database.setSchema(toString());
            for (var table : tables.entrySet()) {
                String columns = Joiner.on(", ").withKeyValueSeparator(" ").join(COLUMNS);
                statement.execute("CREATE UNLOGGED TABLE %s (%s)".formatted(table.getKey(), columns));
                statement.execute("INSERT INTO %1$s SELECT * FROM json_populate_recordset(NULL::%1$s, '%2$s')"
                        .formatted(table.getKey(), table.getValue()));
            }
        }
    }

    /** Sends the table and then the streams, which take turns at random. If asked, it restores between batches. */
    void sendTo(Driver driver, boolean restoring) {
        Random turns = new Random(seed);
        driver.send(
                "t",
                0,
                START.toEpochMilli() + 60_000,
                changes.stream().map(RandomTables::messageOf).toList());
        Map<String, Deque<ObjectNode>> unsent =
                Map.of("a", new ArrayDeque<>(streams.get("a")), "b", new ArrayDeque<>(streams.get("b")));
        while (unsent.values().stream().anyMatch(rows -> !rows.isEmpty())) {
            String stream = turns.nextBoolean() ? "a" : "b";
            Deque<ObjectNode> rows = unsent.get(stream);
            String[] batch = new String[Math.min(rows.size(), turns.nextInt(1, 5))];
            Arrays.setAll(batch, _ -> rows.remove().toString());
            driver.send(stream, batch);
            if (restoring && turns.nextInt(3) == 0) {
                driver.restore(turns.nextInt(4) == 0);
            }
        }
    }

    private static Message messageOf(ObjectNode change) {
        String key = change.get("id").asText();
        return change.size() == 1
                ? Message.tombstone(key)
                : Message.json(change.toString()).withKey(key);
    }

    /** The name of its schema. */
    @Override
    public String toString() {
        return "seed" + seed;
    }
}
