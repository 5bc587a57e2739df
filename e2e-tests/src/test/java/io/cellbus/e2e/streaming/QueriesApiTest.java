package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What saving, changing and restarting a query does. */
class QueriesApiTest extends SharedCellTest {
    private static final String COPY = "SELECT a FROM s";
    private static final String FIRST_OF_EACH =
            "SELECT a FROM s QUALIFY ROW_NUMBER() OVER (PARTITION BY a ORDER BY _publish_time) = 1";

    private SqlCalls sql;

    @BeforeEach
    void createStream() {
        sql = new SqlCalls(api, streaming);
        sql.createStream("s", "a BIGINT", Map.of("lateness", "0s", "idleTimeout", "0.1s"));
        sql.publish("s", "{'a': 1}");
    }

    @Test
    void aRepeatedPutChangesNothing() {
        String body = "{\"sql\": \"" + COPY + "\", \"into\": \"out\", \"start\": \"EARLIEST\"}";
        JsonNode created = ok(streaming.put("/queries/q", body));
        sql.awaitRows("out", 1);

        assertThat(ok(streaming.put("/queries/q", body)).path("etag")).isEqualTo(created.path("etag"));
        assertThat(ok(streaming.put("/queries/q", ok(streaming.get("/queries/q"))))
                        .path("etag"))
                .isEqualTo(created.path("etag"));
        sql.publish("s", "{'a': 2}");

        assertThat(sql.awaitRows("out", 2)).containsExactly("{'a':1}", "{'a':2}");
        assertThat(created.at("/status/columns").toString()).isEqualTo(SqlCalls.json("[{'name':'a','type':'BIGINT'}]"));
        assertThat(created.at("/status/plan").asText()).isNotBlank();
        assertThat(ok(streaming.get("/queries")).at("/queries/0/name").asText()).isEqualTo("q");
    }

    @Test
    void latestReadsAllThatFollowsThePut() {
        ok(streaming.put("/queries/q", Map.of("sql", COPY, "into", "out", "start", "LATEST")));
        sql.publish("s", "{'a': 2}");

        assertThat(sql.awaitRows("out", 1)).containsExactly("{'a':2}");
    }

    @Test
    void changedSqlWithoutStateGoesOnFromItsPlace() {
        ok(sql.putQuery("q", COPY, "out"));
        sql.awaitRows("out", 1);

        ok(sql.putQuery("q", "SELECT a * 10 AS a FROM s", "out"));
        sql.publish("s", "{'a': 2}");

        assertThat(sql.awaitRows("out", 2)).containsExactly("{'a':1}", "{'a':20}");
    }

    @Test
    void aChangeThatWouldRepeatRowsNeedsAPause() {
        ok(sql.putQuery("q", COPY, "out"));
        sql.awaitRows("out", 1);

        assertThat(refused(sql.putQuery("q", FIRST_OF_EACH, "out"), Reason.WRONG_STATE))
                .contains("pause");
        assertThat(ok(streaming.post("/queries/q/pause", "{}"))
                        .at("/status/state")
                        .asText())
                .isEqualTo("PAUSED");
        assertThat(ok(sql.putQuery("q", FIRST_OF_EACH, "out"))
                        .at("/status/state")
                        .asText())
                .isEqualTo("PAUSED");
        ok(streaming.post("/queries/q/resume", "{}"));

        assertThat(sql.awaitRows("out", 2)).containsExactly("{'a':1}", "{'a':1}");
    }

    @Test
    void aRestartReadsFromItsTime() {
        ok(sql.putQuery("q", COPY, "out"));
        Instant after = api.read("s", 0).getFirst().published().plusNanos(1);
        sql.awaitRows("out", 1);
        sql.publish("s", "{'a': 2}");
        sql.awaitRows("out", 2);

        ok(streaming.post("/queries/q/restart", Map.of("time", after.toString())));

        assertThat(sql.awaitRows("out", 3)).containsExactly("{'a':1}", "{'a':2}", "{'a':2}");
    }

    @Test
    void onlyAnUpdatingResultGoesToACompactedTopic() {
        JsonNode query = ok(sql.putQuery("count", "SELECT a, COUNT(*) AS n FROM s GROUP BY a", "counts"));

        assertThat(query.at("/status/updating").asBoolean()).isTrue();
        assertThat(ok(api.get("/topics/counts")).path("compacted").asBoolean()).isTrue();
        assertThat(sql.awaitRows("counts", 1)).containsExactly("{'a':1,'n':1}");
        assertThat(refused(sql.putQuery("q", COPY, "counts"), Reason.INVALID_ARGUMENT))
                .contains("compacted");
    }

    @Test
    void aQueryCannotFeedItself() {
        sql.createStream("b", "a BIGINT", Map.of());
        sql.createStream("c", "a BIGINT", Map.of());
        ok(sql.putQuery("first", COPY, "b"));
        ok(sql.putQuery("second", "SELECT a FROM b", "c"));

        for (Response loop : List.of(
                sql.putQuery("q", COPY, "s"),
                sql.putQuery("q", "SELECT a FROM c", "s"),
                streaming.put("/queries/q", Map.of("sql", "SELECT a FROM c", "into", "out", "sideTopic", "s")))) {
            assertThat(refused(loop, Reason.INVALID_ARGUMENT)).contains("feed itself");
        }
        refused(api.get("/topics/out"), Reason.NOT_FOUND);
        ok(sql.putQuery("second", "SELECT a FROM c", "b"));
    }

    @Test
    void ofTwoQueriesThatWouldCloseALoopOneIsSaved() {
        sql.createStream("b", "a BIGINT", Map.of());

        List<Integer> statuses = Concurrently.run(
                2,
                n -> sql.putQuery("q" + n, "SELECT a FROM " + (n == 0 ? "s" : "b"), n == 0 ? "b" : "s")
                        .statusCode());

        assertThat(statuses).containsExactlyInAnyOrder(200, 400);
    }

    @Test
    void aRefusedQueryLeavesNothing() {
        assertThat(refused(sql.putQuery("q", "SELECT nope FROM s", "out"), Reason.INVALID_ARGUMENT))
                .contains("nope");
        refused(sql.putQuery("q", "EXPLAIN " + COPY, "out"), Reason.INVALID_ARGUMENT);
        refused(sql.putQuery("q", COPY, ""), Reason.INVALID_ARGUMENT);
        refused(sql.putQuery("q", COPY, "s:dead:x"), Reason.INVALID_ARGUMENT);
        refused(streaming.put("/queries/q", Map.of("sql", COPY, "into", "out", "etag", "x")), Reason.ETAG_MISMATCH);
        refused(streaming.post("/queries/q/pause", "{}"), Reason.NOT_FOUND);

        assertThat(ok(api.get("/topics")).findValuesAsText("name")).containsExactly("s");
        assertThat(ok(streaming.get("/queries")).path("queries")).isEmpty();
    }
}
