package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A message that a query cannot use is counted and kept, and the query goes on. */
class RejectedRowsTest extends SharedCellTest {
    private SqlCalls sql;

    @BeforeEach
    void createStream() {
        sql = new SqlCalls(api, streaming);
        sql.createStream("s", "ts TIMESTAMP, a BIGINT", Map.of("eventTime", "ts", "idleTimeout", "0.5s"));
    }

    @Test
    void anUndecodableMessageIsKeptForReplay() {
        sql.publish("s", "{'a': 1}", "{'a': 'many'}");
        api.publish("s", List.of(Bodies.keyed("k", "not json")));
        sql.publish("s", "{'a': 2}");

        JsonNode query = ok(sql.putQuery("q", "SELECT a FROM s", "out"));

        assertThat(sql.awaitRows("out", 2)).containsExactly("{'a':1}", "{'a':2}");
        assertThat(query.at("/status/sideTopics/0").asText()).isEqualTo("s:rejected:q");
        assertThat(sql.awaitRows("s:rejected:q", 2)).hasSize(2).startsWith("{'a':'many'}");
        Seen text = api.read("s:rejected:q", 0).getLast();
        assertThat(List.of(text.key(), text.text())).containsExactly("k", "not json");
        assertThat(text.headers()).containsEntry("cellbus-rejected-offset", "2").containsKey("cellbus-rejected-reason");
        awaitFaults("undecodable", 2);
    }

    @Test
    void aRowDatedTomorrowMakesNoOtherLate() {
        String outlier = "{'ts':'" + Instant.now().plus(Duration.ofDays(1)) + "','a':0}";
        sql.publish("s", outlier);
        sql.publish(
                "s", Collections.nCopies(10, "{'ts': '2024-01-01T00:00:01Z'}").toArray(String[]::new));

        ok(streaming.put("/queries/q", Map.of("into", "out", "sideTopic", "aside", "sql", """
                SELECT COUNT(*) AS n FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
                GROUP BY window_start, window_end""")));

        assertThat(sql.awaitRows("out", 1)).containsExactly("{'n':10}");
        assertThat(sql.awaitRows("aside", 1)).containsExactly(outlier);
        awaitFaults("ahead", 1);
    }

    private void awaitFaults(String kind, int count) {
        Eventually.await(kind).until(() -> sql.status("q").at("/faults/" + kind).asInt() == count);
    }
}
