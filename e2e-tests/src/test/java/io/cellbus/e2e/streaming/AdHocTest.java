package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.client.Cellbus;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** POST /sql. */
class AdHocTest extends SharedCellTest {
    private SqlCalls sql;

    @BeforeEach
    void createStream() {
        sql = new SqlCalls(api, streaming);
        api.createTopic("s", 4);
        ok(sql.putStream("s", "s", "a BIGINT, d DECIMAL", Map.of()));
    }

    @Test
    void rowsAreJsonObjectsWithEveryDigit() {
        assertThat(sql.run("SELECT * FROM s").asString()).contains("\"rows\":[]");
        sql.publish("s", "{'a': 9007199254740993, 'd': 0.12345678901234567890123}");
        String row = SqlCalls.json("{'A':9007199254740993,'d':0.12345678901234567890123}");

        assertThat(sql.run("SELECT A, d FROM S").asString()).contains("\"rows\":[" + row + "]");
        try (Cellbus client = streaming.client()) {
            assertThat(client.sql("SELECT A, d FROM S").getRowsList()).containsExactly(row);
        }
    }

    @Test
    void itSeesAllThatWasAcknowledged() {
        for (int count = 1; count <= 10; count++) {
            sql.publish("s", "{'a': 1}");

            assertThat(sql.rows("SELECT SUM(a) AS n FROM s")).containsExactly("{'n':" + count + "}");
        }
    }

    @Test
    void undecodableMessagesAreCountedAndSampled() {
        sql.publish("s", Collections.nCopies(50, "{'a': 1.5}").toArray(String[]::new));
        sql.publish("s", "{'a': 2}");

        JsonNode result = ok(sql.run("SELECT a FROM s"));

        assertThat(result.path("rows").toString()).isEqualTo("[{\"a\":2}]");
        assertThat(result.at("/faults/undecodable").asInt()).isEqualTo(50);
        assertThat(result.path("warnings")).hasSize(10);
        assertThat(result.at("/warnings/0").asText()).contains("offset");
    }

    @Test
    void aResultOverTheLimitIsRefusedWhole() {
        sql.publish("s", Collections.nCopies(1100, "{'a': 1}").toArray(String[]::new));

        assertThat(refused(sql.run("SELECT x.a FROM s x, s y"), Reason.TOO_LARGE))
                .contains("LIMIT");
        assertThat(sql.rows("SELECT a FROM s LIMIT 2")).hasSize(2);
    }

    @Test
    @Tag("slow")
    void aQueryThatRunsTooLongIsStopped() {
        sql.publish("s", Collections.nCopies(300_000, "{'a': 1}").toArray(String[]::new));

        assertThat(refused(sql.run("SELECT COUNT(*) FROM s x, s y WHERE x.a * y.a = 2"), Reason.TOO_LARGE))
                .contains("60 s");
    }

    @Test
    void explainSaysWhyAQueryRunsOnlyAdHoc() {
        assertThat(String.join("\n", sql.rows("EXPLAIN SELECT a FROM s")))
                .startsWith("{'plan':")
                .doesNotContain("only ad hoc");
        assertThat(sql.rows("EXPLAIN SELECT a FROM s ORDER BY a").getFirst()).contains("only ad hoc", "ORDER BY");
    }

    @Test
    void aFailureNamesItsCause() {
        assertThat(refused(sql.run("SELECT a\nFORM s"), Reason.INVALID_ARGUMENT))
                .containsIgnoringCase("line 2");
        assertThat(refused(streaming.post("/sql", "{}"), Reason.INVALID_ARGUMENT))
                .contains("sql");
        refused(sql.run("SELECT * FROM \"a\0b\""), Reason.INVALID_ARGUMENT);
        ok(api.delete("/topics/s"));
        assertThat(refused(sql.run("SELECT a FROM s"), Reason.NOT_FOUND)).contains("deleted");
    }
}
