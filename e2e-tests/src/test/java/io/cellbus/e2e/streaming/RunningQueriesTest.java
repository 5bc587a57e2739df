package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RunningQueriesTest extends SharedCellTest {
    private static final String COLUMNS = "k VARCHAR, ts TIMESTAMP";
    private static final Map<String, String> SOON_IDLE =
            Map.of("eventTime", "ts", "lateness", "0s", "idleTimeout", "0.3s");
    private static final String TOTALS = "SELECT k, COUNT(*) AS n FROM s GROUP BY k";
    private static final String PER_MINUTE = """
            SELECT COUNT(*) AS n FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
            GROUP BY window_start, window_end
            """;

    private SqlCalls sql;

    @BeforeEach
    void createStream() {
        sql = new SqlCalls(api, streaming);
        sql.createStream("s", COLUMNS, SOON_IDLE);
    }

    private JsonNode awaitStatus(String query, String field, String value) {
        return Eventually.await(field + " of " + query + " to be " + value)
                .until(
                        () -> sql.status(query),
                        status -> status.path(field).asText().equals(value));
    }

    private void order(String verb, Map<String, ?> body) {
        ok(streaming.post("/queries/q/" + verb, body));
    }

    @Test
    void aWindowClosesOnceInputHasStopped() {
        ok(sql.putQuery("q", PER_MINUTE, "out"));
        sql.publish("s", "{'ts': 1000}", "{'ts': 2000}", "{'ts': 3000}", "{'ts': 4000}");

        assertThat(sql.awaitRows("out", 1)).containsExactly("{'n':4}");
        JsonNode status = awaitStatus("q", "written", "1");
        assertThat(status.path("watermark").asText()).isEqualTo("1970-01-01T00:01:00Z");
        assertThat(status.at("/inputs/0/idle").asBoolean()).isTrue();
    }

    @Test
    void rowsThatWaitedThroughAPauseAndAGrowthAreNotLate() {
        api.createTopic("s", 2);
        ok(sql.putQuery("q", PER_MINUTE, "out"));
        Eventually.await("idleness")
                .until(() -> sql.status("q").at("/inputs/1/idle").asBoolean());
        order("pause", Map.of());
        publishMinutes(0, 5);
        api.createTopic("s", 4);
        publishMinutes(5, 10);
        assertThat(sql.status("q").path("state").asText()).isEqualTo("PAUSED");
        assertThat(sql.status("q").path("lag").asInt()).isEqualTo(600);
        assertThat(api.count("out")).isZero();

        order("resume", Map.of());

        assertThat(sql.awaitRows("out", 10)).hasSize(10).containsOnly("{'n':60}");
    }

    private void publishMinutes(int from, int until) {
        api.publish(
                "s",
                IntStream.range(60 * from, 60 * until)
                        .mapToObj(second -> Map.of("key", "k" + second % 17, "json", Map.of("ts", 1000 * second)))
                        .toList());
    }

    @Test
    void aQueryPastItsBudgetStopsAloneAndGoesOnWhenThatIsRaised() {
        int keys = 3000;
        ok(streaming.put("/queries/q", Map.of("sql", TOTALS, "into", "out", "maxStateBytes", Limits.MIB)));
        ok(sql.putQuery("other", "SELECT 1 AS one FROM s", "copies"));
        sql.publish("s", "{'k': 'first'}");
        sql.awaitRows("out", 1);
        sql.publish(
                "s",
                IntStream.range(0, keys)
                        .mapToObj(key -> "{'k': '" + "x".repeat(500) + key + "'}")
                        .toArray(String[]::new));

        assertThat(awaitStatus("q", "state", "FAILED").path("lastError").asText())
                .contains("maxStateBytes");
        awaitStatus("other", "written", Integer.toString(keys + 1));
        sql.publish("s", "{'k': 'first'}");
        ok(sql.putQuery("q", TOTALS, "out"));

        JsonNode status = awaitStatus("q", "lag", "0");
        assertThat(status.path("state").asText()).isEqualTo("RUNNING");
        assertThat(status.path("lastError").asText()).isEmpty();
        assertThat(sql.awaitRows("out", keys + 2)).hasSize(keys + 2).endsWith("{'k':'first','n':2}");
    }

    @Test
    void aRestartLeavesNoKeyOfTheEarlierRun() {
        ok(sql.putQuery("q", TOTALS, "out"));
        sql.publish("s", "{'k': 'old'}", "{'k': 'both'}");
        awaitStatus("q", "written", "2");
        Instant after = api.read("s", 0).getLast().published().plusMillis(1);
        sql.publish("s", "{'k': 'both'}");
        awaitStatus("q", "written", "3");

        order("restart", Map.of("time", after.toString()));
        awaitStatus("q", "written", "1");

        Map<String, Object> compacted = new HashMap<>();
        api.history("out", 0, 100)
                .forEach(message -> compacted.compute(message.key(), (key, earlier) -> message.json()));
        assertThat(compacted).hasToString("{both={k=both, n=1}}");
    }

    @Test
    void aQueryPausesWhenItsAuthorLosesAGrant() {
        Caller author = api.as(ok(api.put(
                        "/tokens/author", Map.of("grants", List.of(Bodies.grant("#", "PUBLISH", "CONSUME", "MANAGE")))))
                .path("token")
                .asText());
        ok(sql.as(author).putQuery("q", TOTALS, "out"));
        sql.publish("s", "{'k': 'a'}");
        sql.awaitRows("out", 1);
        ok(api.delete("/tokens/author"));
        assertThat(awaitStatus("q", "state", "PAUSED").path("lastError").asText())
                .contains("CONSUME on \"s\"");
        sql.publish("s", "{'k': 'a'}");
        ok(sql.putQuery("witness", TOTALS, "seen"));
        awaitStatus("witness", "written", "2");
        assertThat(api.count("out")).isOne();

        ok(sql.putQuery("q", TOTALS, "out"));

        assertThat(sql.awaitRows("out", 2)).endsWith("{'k':'a','n':2}");
    }

    @Test
    void itsInputIsHeldUntilItIsReadOrTheQueryIsDeleted() {
        ok(sql.putQuery("q", TOTALS, "out"));
        String hold = ok(api.get("/subscriptions")).at("/subscriptions/0/name").asText();
        assertThat(hold).startsWith("s:hold:q.");
        refused(api.delete("/subscriptions/" + hold), Reason.PERMISSION_DENIED);
        sql.publish("s", "{'k': 'a'}");
        Eventually.await("the hold to move").until(() -> api.lag(hold) == 0);
        order("pause", Map.of());
        sql.publish("s", "{'k': 'b'}");
        assertThat(ok(api.get("/topics/s")).at("/status/oldestHold/offset").asInt())
                .isOne();
        sql.createStream("other", "k VARCHAR", Map.of());
        ok(sql.putQuery("q", "SELECT k FROM other", "elsewhere"));
        Eventually.await("the paused query to let go of its old topic")
                .until(() -> api.get("/subscriptions/" + hold).statusCode() == 404);

        ok(streaming.delete("/queries/q"));

        assertThat(ok(api.get("/subscriptions")).path("subscriptions")).isEmpty();
    }

    @Test
    void aQueryWhoseTopicWasReplacedFailsUntilItIsRestarted() {
        ok(sql.putQuery("q", "SELECT k FROM s", "out"));
        sql.publish("s", "{'k': 'a'}");
        sql.awaitRows("out", 1);
        ok(api.delete("/topics/s"));
        api.createTopic("s", 1);
        sql.publish("s", "{'k': 'b'}");

        assertThat(awaitStatus("q", "state", "FAILED").path("lastError").asText())
                .contains("deleted", "Restart the query");
        order("restart", Map.of());

        assertThat(sql.awaitRows("out", 2)).containsExactly("{'k':'a'}", "{'k':'b'}");
    }
}
