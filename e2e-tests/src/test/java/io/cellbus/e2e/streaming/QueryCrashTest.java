package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.Message;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.SqlCalls;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** pubsub-svc and two replicas of streaming-svc, each a process of its own, are killed while messages flow. */
@Tag("slow")
class QueryCrashTest {
    private static final Map<String, String> SHORT_LEASE = Map.of("CELLBUS_LEASE_TIME", "3s");
    private static final int PARTITIONS = 3;
    private static final int KEYS = 40;
    private static final long FIRST_MILLIS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private static final Map<String, String> QUERIES =
            Map.of("windows", """
            SELECT k, window_start, COUNT(*) AS n, SUM(v) AS v
            FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '2' SECOND)) GROUP BY k, window_start, window_end
            """, "totals", "SELECT k, COUNT(*) AS n, SUM(v) AS v FROM s GROUP BY k", "pairs", """
            SELECT a.v, b.v AS other FROM s a LEFT JOIN s b
            ON a.k = b.k AND b.v > a.v AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND
            """);

    @Test
    void theOutputIsThatOfAnUndisturbedRun(@TempDir Path directory) throws SQLException {
        try (Deployment deployment = new Deployment(directory)) {
            Service pubsub = deployment.service();
            Service first = deployment.streaming(pubsub).with(SHORT_LEASE);
            Service second = deployment.streaming(pubsub).with(SHORT_LEASE);
            first.launch();
            Caller api = pubsub.start().admin();
            SqlCalls early = new SqlCalls(api, api.via(first.awaitReady().url()));
            second.launch();
            api.createTopic("s", PARTITIONS);
            ok(early.putStream(
                    "s", "s", "k VARCHAR, v BIGINT, ts TIMESTAMP", Map.of("eventTime", "ts", "idleTimeout", "0s")));
            QUERIES.forEach((name, sql) -> ok(early.putQuery(name, sql, name)));
            AtomicBoolean stop = new AtomicBoolean();
            SqlCalls late = new SqlCalls(api, api.via(second.awaitReady().url()));
            CompletableFuture<Void> published = CompletableFuture.runAsync(() -> publishUntil(stop, api));

            awaitProgress(late);
            first.process().kill();
            awaitProgress(late);
            pubsub.start();
            awaitProgress(late);
            stop.set(true);
            Eventually.resultOf(published);

            QUERIES.forEach((name, sql) -> ok(late.putQuery("calm-" + name, sql, "calm-" + name)));
            QUERIES.keySet().forEach(name -> requireSame(late, name, "calm-" + name));
            assertThat(late.status("windows").at("/faults/late").asInt()).isPositive();
            for (JsonNode query : ok(late.streaming().get("/queries")).path("queries")) {
                ok(late.streaming().delete("/queries/" + query.path("name").asText()));
            }
            assertThat(rowsLeft(deployment)).isZero();
            assertThat(second.process().loggedErrors()).isEmpty();
        }
    }

    private static void requireSame(SqlCalls sql, String query, String calm) {
        long published = sql.api().count("s");
        for (String name : List.of(query, calm)) {
            Eventually.await(name + " to catch up")
                    .until(() -> sql.status(name).path("read").asLong() == published);
        }
        assertThat(byKey(sql.api(), query)).as(query).isNotEmpty().isEqualTo(byKey(sql.api(), calm));
        assertThat(byKey(sql.api(), "s:rejected:" + query)).isEqualTo(byKey(sql.api(), "s:rejected:" + calm));
        assertThat(sql.status(query).path("faults")).isEqualTo(sql.status(calm).path("faults"));
        assertThat(sql.status(query).path("written").asLong())
                .isEqualTo(sql.api().count(query));
    }

    /** Only the messages of one key have an order. */
    private static Map<Object, List<Object>> byKey(Caller api, String topic) {
        return api.read(topic, 0).stream()
                .collect(Collectors.groupingBy(
                        message -> message.key() == null ? message.json() : message.key(),
                        Collectors.mapping(Seen::json, Collectors.toList())));
    }

    /** Waits until each query has read messages that are published from now on. */
    private static void awaitProgress(SqlCalls sql) {
        long published = sql.api().count("s") + 500;
        for (String name : QUERIES.keySet()) {
            Eventually.await(name + " to go on")
                    .until(() -> sql.status(name).path("read").asLong() > published);
        }
    }

    private static void publishUntil(AtomicBoolean stop, Caller api) {
        try (Cellbus client = api.client();
                Publisher publisher = client.publisher("s")) {
            for (int count = 0; !stop.get(); count += KEYS) {
                IntStream.range(count, count + KEYS)
                        .mapToObj(value -> publisher.publish(row(value)))
                        .toList()
                        .forEach(Eventually::resultOf);
                // It bounds what has to be compared, however long the restarts take.
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(15));
            }
        }
    }

    /** One in 97 is a minute late. */
    private static Message row(int value) {
        long millis = FIRST_MILLIS + 10L * value - (value % 97 == 96 ? 60_000 : 0);
        return Message.json("{\"k\":\"k%d\",\"v\":%d,\"ts\":%d}".formatted(value % KEYS, value, millis))
                .withKey("k" + value % KEYS);
    }

    private static int rowsLeft(Deployment deployment) throws SQLException {
        try (Connection connection = deployment.connect();
                ResultSet count = connection.createStatement().executeQuery("""
                        SELECT (SELECT count(*) FROM streaming.checkpoint) + (SELECT count(*) FROM streaming.piece)
                             + (SELECT count(*) FROM streaming.hold)
                        """)) {
            count.next();
            return count.getInt(1);
        }
    }
}
