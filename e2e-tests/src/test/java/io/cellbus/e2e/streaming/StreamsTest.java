package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Streams as resources. */
class StreamsTest extends SharedCellTest {
    private SqlCalls sql;

    @BeforeEach
    void createTopic() {
        sql = new SqlCalls(api, streaming);
        api.createTopic("t", 1);
    }

    @Test
    void aPutIsIdempotentAndTakesBackWhatAGetGives() {
        String body = """
                {"topic": "t", "columns": [{"name": "ts", "type": "BIGINT"}], "eventTime": "ts", "lateness": "5s",
                 "idleTimeout": "30s"}""";
        JsonNode created = ok(streaming.put("/streams/Orders", body));

        assertThat(created.path("maxAhead").asText()).isEqualTo("900s");
        assertThat(ok(streaming.put("/streams/Orders", body))).isEqualTo(created);
        assertThat(ok(streaming.put("/streams/Orders", ok(streaming.get("/streams/Orders")))))
                .isEqualTo(created);
        assertThat(ok(streaming.get("/streams")).path("streams")).containsExactly(created);
        assertThat(sql.rows("SELECT COUNT(*) AS n FROM oRDERS")).containsExactly("{'n':0}");
        refused(streaming.put("/streams/orders", body), Reason.ALREADY_EXISTS);
        refused(sql.putStream("Orders", "t", "a BIGINT", Map.of("etag", "stale")), Reason.ETAG_MISMATCH);

        ok(streaming.delete("/streams/Orders"));
        refused(streaming.get("/streams/Orders"), Reason.NOT_FOUND);
        assertThat(refused(sql.run("SELECT * FROM Orders"), Reason.INVALID_ARGUMENT))
                .contains("Orders");
    }

    @Test
    void aBadStreamIsRefusedWithTheCause() {
        refused(sql.putStream("s", "missing", "a BIGINT", Map.of()), Reason.NOT_FOUND);
        requireRefused(streaming.put("/streams/s", "{}"), "topic");
        requireRefused(streaming.put("/streams/s", Map.of("topic", "t")), "no schema");
        requireRefused(sql.putStream("s", "t", "a BIGNUM", Map.of()), "BIGNUM");
        requireRefused(sql.putStream("s", "t", "a BIGINT, A VARCHAR", Map.of()), "twice");
        requireRefused(sql.putStream("s", "t", "a BIGINT", Map.of("eventTime", "ts")), "eventTime");
        requireRefused(sql.putStream("s", "t", "a BOOLEAN", Map.of("eventTime", "a")), "BOOLEAN");
        requireRefused(sql.putStream("s", "t", "a BIGINT", Map.of("lateness", "-1s")), "lateness");
        requireRefused(sql.putStream("s", "t", "a BIGINT", Map.of("latenes", "1s")), "latenes");
        assertThat(ok(streaming.get("/streams")).path("streams")).isEmpty();
    }

    private static void requireRefused(Response reply, String cause) {
        assertThat(refused(reply, Reason.INVALID_ARGUMENT)).contains(cause);
    }

    @Test
    void columnsComeFromTheTopicsSchema() {
        bind("JSON_SCHEMA", """
                {"properties": {"id": {"type": "integer"}, "total": {"$ref": "#/$defs/money"}, "a.b": {"type": "boolean"},
                                "at": {"type": "string", "format": "date-time"}, "who": {"type": "object"}},
                 "$defs": {"money": {"type": ["number", "null"]}}}""");
        sql.publish(
                "t", "{'id': 1, 'total': 0.1, 'a.b': true, 'at': '2024-01-01T02:00:00+02:00', 'who': {'n': 'ada'}}");

        JsonNode stream = ok(streaming.put("/streams/s", Map.of("topic", "t", "eventTime", "AT")));

        assertThat(stream.at("/status/columns").findValuesAsText("type"))
                .containsExactly("BIGINT", "DECIMAL", "BOOLEAN", "TIMESTAMP", "JSON");
        assertThat(sql.rows("SELECT id, total + 0.2 AS total, \"a.b\", \"at\", who.n AS n FROM s"))
                .containsExactly("{'id':1,'total':0.3,'a.b':true,'at':'2024-01-01T00:00:00Z','n':'ada'}");
    }

    @Test
    void aBinarySchemaGivesNoColumns() {
        bind("AVRO", "\"long\"");

        requireRefused(streaming.put("/streams/s", Map.of("topic", "t")), "AVRO");
    }

    private void bind(String type, String definition) {
        ok(api.put("/schemas/shape", Map.of("type", type, "definition", definition)));
        ok(api.put("/topics/t", Map.of("schema", "shape")));
    }

    @Test
    void aStreamThatAQueryReadsCanOnlyGainColumns() {
        ok(sql.putStream("s", "t", "a BIGINT", Map.of()));
        ok(sql.putQuery("copy", "SELECT * FROM s", "out"));

        for (Response change : List.of(
                sql.putStream("s", "t", "a VARCHAR", Map.of()),
                sql.putStream("s", "out", "a BIGINT", Map.of()),
                sql.putStream("s", "t", "a BIGINT", Map.of("lateness", "1s")),
                streaming.delete("/streams/s"))) {
            assertThat(refused(change, Reason.WRONG_STATE)).contains("\"copy\"");
        }
        ok(sql.putStream("s", "t", "b BIGINT, a BIGINT", Map.of()));
        sql.publish("t", "{'a': 1, 'b': 2}");
        assertThat(sql.awaitRows("out", 1)).containsExactly("{'a':1}");

        ok(streaming.delete("/queries/copy"));
        ok(streaming.delete("/streams/s"));
    }

    @Test
    void aDeletedWorkspaceTakesItsStreamsAndQueries() {
        ok(sql.putStream("s", "t", "a BIGINT", Map.of()));
        ok(sql.putQuery("copy", "SELECT * FROM s", "out"));
        Caller owner = admin.in(api.workspace());

        ok(owner.delete(""));
        ok(owner.put("", "{}"));

        assertThat(ok(owner.via(streaming.url()).get("/streams")).path("streams"))
                .isEmpty();
        assertThat(ok(owner.via(streaming.url()).get("/queries")).path("queries"))
                .isEmpty();
    }
}
