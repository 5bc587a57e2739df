package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.api.v1.WatchSqlRequest;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LiveResults;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Events;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Live results, over gRPC and as server-sent events. */
class LiveTest extends SharedCellTest {
    private static final String SMALL_COUNTS = "SELECT a, COUNT(*) AS n FROM s GROUP BY a HAVING COUNT(*) < 2";

    private SqlCalls sql;

    @BeforeEach
    void createStream() {
        sql = new SqlCalls(api, streaming);
        sql.createStream("s", "a BIGINT, j JSON", Map.of());
        sql.publish("s", "{'a': 1}");
    }

    @Test
    void eventsGiveTheColumnsAndThenWhatFollows() {
        try (Events events = Events.get(streaming, "/sql/live?start=LATEST&sql=SELECT%20a,j%20FROM%20s")) {
            assertThat(events.next().json().path("columns").findValuesAsText("name"))
                    .containsExactly("a", "j");
            api.publishTexts("s", List.of("{\"a\": 9007199254740993, \"j\": [1,\r\n2]}"));

            assertThat(events.changes(1)).containsExactly("{'row':{'a':9007199254740993,'j':[1,2]},'deleted':false}");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpdatingResultHasKeysAndDeletions(boolean saved) {
        if (saved) {
            ok(sql.putQuery("q", SMALL_COUNTS, "out"));
        }
        try (Events events = sql.watch(saved ? Map.of("query", "q") : Map.of("sql", SMALL_COUNTS))) {
            assertThat(events.next().json().path("updating").asBoolean()).isTrue();
            assertThat(events.changes(1)).containsExactly("{'key':'1','row':{'a':1,'n':1},'deleted':false}");
            sql.publish("s", "{'a': 1}");

            assertThat(events.changes(1)).containsExactly("{'key':'1','deleted':true}");
        }
    }

    @Test
    void aStockClientGetsRowsAndFaults() {
        try (Grpc grpc = new Grpc(streaming);
                var updates = grpc.open(StreamingRpcs.WATCH_SQL)) {
            updates.send(WatchSqlRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setSql("SELECT a FROM s")
                    .build());
            updates.halfClose();

            assertThat(updates.next().getColumns(0).getType()).isEqualTo("BIGINT");
            assertThat(updates.next().getRows(0).getRow()).isEqualTo("{\"a\":1}");
            sql.publish("s", "{'a': 'x'}");
            SqlUpdate fault = updates.next();
            assertThat(fault.getFaults().getUndecodable()).isEqualTo(1);
            assertThat(fault.getWarningsList()).hasSize(1);
        }
    }

    @Test
    void aLimitEndsTheResults() {
        try (Events events = sql.watch(Map.of("sql", "SELECT a FROM s LIMIT 1"));
                Cellbus client = streaming.client();
                LiveResults results = client.watchSql("SELECT a FROM s LIMIT 1", Query.Start.EARLIEST)) {
            assertThat(events.changes(1)).hasSize(1);
            assertThat(events.next().name()).isEqualTo("end");

            assertThat(results.poll(Eventually.BOUND).orElseThrow().getColumnsCount())
                    .isEqualTo(1);
            assertThat(results.poll(Eventually.BOUND).orElseThrow().getRowsCount())
                    .isEqualTo(1);
            assertThat(results.poll(Eventually.BOUND)).isEmpty();
            assertThat(results.ended()).isTrue();
        }
    }

    @Test
    void aClientThatIsBehindMissesNothing() {
        sql.publish(
                "s",
                IntStream.rangeClosed(2, 50_000)
                        .mapToObj(n -> "{'a': " + n + "}")
                        .toArray(String[]::new));
        String padded = "SELECT a, '" + "x".repeat(1000) + "' AS pad FROM s";
        try (Cellbus client = streaming.client();
                LiveResults results = client.watchSql(padded, Query.Start.EARLIEST)) {
            assertThat(sql.rows("SELECT COUNT(*) AS n FROM s")).containsExactly("{'n':50000}");
            for (int next = 1; next <= 50_000; ) {
                for (var change : results.poll(Eventually.BOUND).orElseThrow().getRowsList()) {
                    assertThat(change.getRow()).startsWith("{\"a\":" + next++ + ",");
                }
            }
        }
    }

    @Test
    void aRefusalComesBeforeTheStream() {
        refused(streaming.post("/sql/live", Map.of("sql", "SELECT nope FROM s")), Reason.INVALID_ARGUMENT);
        refused(streaming.get("/sql/live"), Reason.INVALID_ARGUMENT);
        refused(streaming.get("/sql/live?query=missing"), Reason.NOT_FOUND);
        try (Cellbus client = streaming.client();
                LiveResults results = client.watchQuery("missing", Query.Start.LATEST)) {
            assertThatThrownBy(() -> results.poll(Eventually.BOUND)).hasMessageContaining("missing");
        }
    }

    @ParameterizedTest
    @CsvSource({"revoked, UNAUTHENTICATED", "expired, UNAUTHENTICATED", "narrowed, PERMISSION_DENIED"})
    void theStreamEndsWithItsToken(String fate, String reason) {
        Map<String, ?> token = Map.of(
                "name",
                "viewer",
                "ttl",
                fate.equals("expired") ? "3s" : "600s",
                "grants",
                List.of(Bodies.grant("s", "CONSUME")));
        Caller viewer = api.as(ok(api.post("/tokens", token)).path("token").asText());
        try (Events events = sql.as(viewer).watch(Map.of("sql", "SELECT a FROM s", "start", "LATEST"))) {
            events.next();
            switch (fate) {
                case "revoked" -> ok(api.delete("/tokens/viewer"));
                case "narrowed" ->
                    ok(api.put("/tokens/viewer", Map.of("grants", List.of(Bodies.grant("x", "CONSUME")))));
                default -> {}
            }

            Events.Event last = events.next();
            assertThat(last.name()).isEqualTo("error");
            assertThat(last.json().path("reason").asText()).isEqualTo(reason);
        }
    }

    @Test
    void theStreamEndsWithItsTopic() {
        try (Events events = sql.watch(Map.of("sql", "SELECT a FROM s", "start", "LATEST"))) {
            events.next();
            ok(api.delete("/topics/s"));

            assertThat(events.next().name()).isEqualTo("error");
        }
    }

    @Test
    @Tag("slow")
    void aCallerWhoLeavesGivesUpTheSeat() {
        try (Cellbus client = streaming.client()) {
            for (int caller = 0; caller < 260; caller++) {
                try (LiveResults results = client.watchSql("SELECT a FROM s", Query.Start.LATEST)) {
                    assertThat(results.poll(Eventually.BOUND)).isPresent();
                }
            }
        }
    }
}
