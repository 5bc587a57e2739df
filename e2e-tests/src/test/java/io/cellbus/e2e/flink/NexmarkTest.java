package io.cellbus.e2e.flink;

import static io.cellbus.e2e.fixture.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import com.google.protobuf.util.Durations;
import io.cellbus.api.Message;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.SqlFaults;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each Nexmark query runs as a continuous query in a cell, and on Flink over the same topics, with the same rows. */
class NexmarkTest extends FlinkTest {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final Pattern QUERY = Pattern.compile("-- (q\\d+) (.+)\\R([^;]+);(?:\\R-- Flink\\R([^;]+);)?");
    private static final String BOUNDED = "'scan.bounded' = 'true'";

    private static final Map<String, String> COLUMNS = Map.of(
            "person", "id BIGINT, name VARCHAR, city VARCHAR, state VARCHAR",
            "auction", "id BIGINT, item VARCHAR, reserve BIGINT, seller BIGINT, category BIGINT",
            "bid", "auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, extra VARCHAR");

    @BeforeEach
    void publishEvents() {
        Auctions events = new Auctions(5000);
        Map.of("person", events.persons, "auction", events.auctions, "bid", events.bids)
                .forEach((name, messages) -> {
                    api.createTopic(name, 2);
                    publish(name, messages.stream());
                    SqlStream.Builder stream =
                            stream(name, name, COLUMNS.get(name)).setEventTime("ts");
                    stream.addColumnsBuilder()
                            .setName("ts")
                            .setType("TIMESTAMP")
                            .setPath("payload.ms");
                    if (name.equals("auction")) {
                        stream.addColumnsBuilder()
                                .setName("expires")
                                .setType("TIMESTAMP")
                                .setPath("payload.expires_ms");
                    }
                    cellbus.putStream(stream.build());
                });
        cellbus.putStream(stream("arrival", "bid", "bidder BIGINT").build());
        cellbus.putTopic(Topic.newBuilder().setName("side").setCompacted(true).build());
        publish(
                "side",
                IntStream.range(0, 150)
                        .mapToObj(n -> Message.json("{\"id\":%d,\"label\":\"v%d\"}".formatted(n % 90, n))
                                .withKey("" + n % 90)));
        cellbus.putStream(stream("side", "side", "id BIGINT, label VARCHAR").build());
    }

    private static SqlStream.Builder stream(String name, String topic, String columns) {
        // Going idle closes the last windows, as the end of its input does for Flink.
        SqlStream.Builder stream =
                SqlStream.newBuilder().setName(name).setTopic(topic).setIdleTimeout(Durations.fromMillis(200));
        Splitter.on(", ")
                .withKeyValueSeparator(' ')
                .split(columns)
                .forEach((column, type) ->
                        stream.addColumnsBuilder().setName(column).setType(type));
        return stream;
    }

    private String flinkTables() throws IOException {
        StringBuilder script = new StringBuilder();
        for (String name : COLUMNS.keySet()) {
            script.append("""
                    CREATE TABLE %s (%s, ms BIGINT, ts AS CAST(TO_TIMESTAMP_LTZ(ms, 3) AS TIMESTAMP(3)),
                      expires_ms BIGINT, expires AS CAST(TO_TIMESTAMP_LTZ(expires_ms, 3) AS TIMESTAMP(3)),
                      WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) %s;
                    """.formatted(name, COLUMNS.get(name).replace("VARCHAR", "STRING"), on(name, BOUNDED)));
        }
        return script + """
                CREATE TABLE arrival (bidder BIGINT, published TIMESTAMP_LTZ(3) METADATA FROM 'publish-time',
                  WATERMARK FOR published AS published - INTERVAL '5' SECOND) %s;
                CREATE TABLE side (id BIGINT, label STRING, PRIMARY KEY (id) NOT ENFORCED) %s;
                """.formatted(on("bid", BOUNDED), on("side", BOUNDED));
    }

    @TestFactory
    List<DynamicTest> givesTheSameRowsAsFlink() throws IOException {
        String tables = flinkTables();
        List<DynamicTest> tests = QUERY.matcher(Resources.toString(Resources.getResource("nexmark.sql"), UTF_8))
                .results()
                .map(query -> DynamicTest.dynamicTest(
                        query.group(1) + " " + query.group(2),
                        () -> compare(
                                query.group(1),
                                query.group(3),
                                tables + Objects.requireNonNullElse(query.group(4), query.group(3)))))
                .toList();
        assertThat(tests).hasSize(23);
        return tests;
    }

    private void compare(String name, String sql, String flinkScript) {
        cellbus.putQuery(
                Query.newBuilder().setName(name).setSql(sql).setInto(name).build());
        List<String> expected = run(flinkScript).stream().sorted().toList();

        assertThat(expected).as("Flink's rows for " + name).isNotEmpty();
        await(name + " to catch up")
                .until(() -> cellbus.getQuery(name).getStatus().getLag() == 0);
        await("the rows of " + name)
                .untilAsserted(() -> assertThat(rowsOf(name)).as(name).isEqualTo(expected));
        assertThat(cellbus.getQuery(name).getStatus().getFaults()).isEqualTo(SqlFaults.getDefaultInstance());
        cellbus.deleteQuery(name);
    }

    /** What compaction leaves, in the form that {@link FlinkServer} gives its rows. */
    private List<String> rowsOf(String topic) throws IOException {
        Map<Object, Message> latest = new HashMap<>();
        read(topic).forEach(message -> latest.put(Objects.requireNonNullElseGet(message.key(), Object::new), message));
        List<String> rows = new ArrayList<>();
        for (Message message : latest.values()) {
            if (!message.tombstone()) {
                rows.add(JSON.readTree(message.payloadText())
                        .valueStream()
                        .map(NexmarkTest::text)
                        .collect(Collectors.joining("|")));
            }
        }
        return rows.stream().sorted().toList();
    }

    private static String text(JsonNode value) {
        return value.isNumber() ? value.decimalValue().stripTrailingZeros().toPlainString() : value.asText();
    }
}
