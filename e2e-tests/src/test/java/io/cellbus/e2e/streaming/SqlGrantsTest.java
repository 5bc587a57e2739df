package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL reaches only the topics that its caller may. */
class SqlGrantsTest extends SharedCellTest {
    private SqlCalls sql;
    private SqlCalls shop;

    @BeforeEach
    void createStreams() {
        sql = new SqlCalls(api, streaming);
        api.createTopic("shop.orders", 1);
        api.createTopic("payroll", 1);
        ok(sql.putStream("orders", "shop.orders", "a BIGINT", Map.of()));
        ok(sql.putStream("staff", "payroll", "salary BIGINT", Map.of()));
        shop = sql.as(api.granted("shop.*", "PUBLISH", "CONSUME", "MANAGE"));
    }

    @Test
    void readingNeedsConsumeOnTheTopic() {
        ok(sql.putQuery("shop.pay", "SELECT * FROM staff", "paid"));
        assertThat(shop.rows("SELECT * FROM orders")).isEmpty();

        for (Response reply : List.of(
                shop.run("SELECT * FROM staff"),
                shop.run("EXPLAIN SELECT salry FROM staff"),
                shop.run("SELECT a FROM orders WHERE a IN (SELECT salary FROM staff)"),
                shop.putQuery("shop.q", "SELECT * FROM staff", "shop.out"),
                shop.putStream("shop.tap", "payroll", "salary BIGINT", Map.of()),
                shop.streaming().post("/sql/live", Map.of("sql", "SELECT * FROM staff")),
                shop.streaming().post("/sql/live", Map.of("query", "shop.pay")),
                shop.streaming().post("/queries/shop.pay/restart", "{}"),
                sql.as(api.granted("#", "PUBLISH", "MANAGE")).run("SELECT * FROM orders"))) {
            assertThat(refused(reply, Reason.PERMISSION_DENIED)).doesNotContain("payroll", "salary");
        }
    }

    @Test
    void writingNeedsPublishAndMakingATopicNeedsManage() {
        String copy = "SELECT a FROM orders";
        SqlCalls writer = sql.as(api.as(ok(api.post(
                        "/tokens",
                        Map.of(
                                "grants",
                                List.of(
                                        Bodies.grant("q", "MANAGE"),
                                        Bodies.grant("shop.orders", "CONSUME"),
                                        Bodies.grant("out", "PUBLISH")))))
                .path("token")
                .asText()));

        for (Response reply : List.of(
                shop.putQuery("shop.q", copy, "payroll"),
                shop.streaming()
                        .put("/queries/shop.q", Map.of("sql", copy, "into", "shop.out", "sideTopic", "payroll")),
                writer.putQuery("q", copy, "out"))) {
            refused(reply, Reason.PERMISSION_DENIED);
        }
        api.createTopic("out", 1);
        ok(writer.putQuery("q", copy, "out"));
        sql.publish("shop.orders", "{'a': 1}");
        assertThat(sql.awaitRows("out", 1)).containsExactly("{'a':1}");
    }

    @Test
    void thoseWhoReadAResultDoNotSeeItsRejectedInput() {
        sql.publish("payroll", "{'salary': 'secret'}");
        ok(sql.putQuery("shop.total", "SELECT SUM(salary) AS total FROM staff", "shop.total"));
        sql.awaitRows("payroll:rejected:shop.total", 1);

        refused(shop.api().get("/topics/payroll:rejected:shop.total/messages"), Reason.PERMISSION_DENIED);
        assertThat(ok(shop.api().get("/topics")).findValuesAsText("name")).containsExactly("shop.orders", "shop.total");
        assertThat(shop.status("shop.total").toString()).doesNotContain("secret");
    }

    @Test
    void othersStreamsAndQueriesAreOutOfReach() {
        ok(sql.putQuery("q", "SELECT * FROM staff", "paid"));
        Caller caller = shop.streaming();

        assertThat(ok(caller.get("/streams")).path("streams")).isEmpty();
        assertThat(ok(caller.get("/queries")).path("queries")).isEmpty();
        for (Response reply : List.of(
                caller.get("/streams/staff"),
                caller.delete("/streams/staff"),
                shop.putStream("orders", "shop.orders", "a BIGINT", Map.of()),
                caller.get("/queries/q"),
                caller.delete("/queries/q"),
                caller.post("/queries/q/pause", "{}"),
                caller.post("/queries/q/resume", "{}"),
                shop.putQuery("q", "SELECT a FROM orders", "shop.out"))) {
            refused(reply, Reason.PERMISSION_DENIED);
        }
    }

    @Test
    void anotherWorkspaceHasItsOwnStreams() {
        Caller theirs = admin.newWorkspace();
        SqlCalls other = new SqlCalls(theirs, theirs.via(streaming.url()));
        sql.publish("shop.orders", "{'a': 1}");

        refused(other.run("SELECT * FROM orders"), Reason.INVALID_ARGUMENT);
        theirs.createTopic("shop.orders", 1);
        ok(other.putStream("orders", "shop.orders", "a BIGINT", Map.of()));
        assertThat(other.rows("SELECT * FROM orders")).isEmpty();
    }
}
