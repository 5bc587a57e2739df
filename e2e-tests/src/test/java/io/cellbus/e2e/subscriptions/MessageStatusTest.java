package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.client.Cellbus;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where one message stands with each subscription. */
class MessageStatusTest extends SharedCellTest {
    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    private JsonNode status(String query) {
        return ok(api.get("/topics/t/message-status?" + query));
    }

    private List<String> states(String query) {
        return status(query)
                .path("subscriptions")
                .valueStream()
                .map(each -> each.path("subscription").asText() + " "
                        + each.path("state").asText() + " "
                        + each.path("attempts").asInt())
                .toList();
    }

    @Test
    void eachSubscriptionHasItsOwnState() {
        api.publish("t", List.of(identified("i", "m")));
        List.of("acked", "flying", "idle", "retrying").forEach(name -> api.subscribe(name, "t", Map.of()));
        api.subscribe("dead", "t", Map.of("maxAttempts", 1));
        api.subscribe("late", "t", Map.of("start", "LATEST"));
        api.ack("acked", api.take("acked", 1));
        api.take("flying", 1);
        api.nack("retrying", api.take("retrying", 1), Map.of("delay", "600s"));
        api.nack("dead", api.take("dead", 1), Map.of());

        assertThat(states("id=i"))
                .isEqualTo(states("offset=0"))
                .containsExactly(
                        "acked ACKNOWLEDGED 0",
                        "dead DEAD 1",
                        "flying IN_FLIGHT 1",
                        "idle WAITING 0",
                        "late SKIPPED 0",
                        "retrying WAITING 1");
        assertThat(status("offset=0&subscription=dead")
                        .at("/subscriptions/0/deadLetter/topic")
                        .asText())
                .isEqualTo("t:dead:dead");
        assertThat(status("offset=0&subscription=retrying")
                        .at("/subscriptions/0")
                        .has("retryTime"))
                .isTrue();
        assertThat(states("offset=0&pageSize=1&pageToken="
                        + status("offset=0&pageSize=2").path("nextPageToken").asText()))
                .containsExactly("flying IN_FLIGHT 1");

        ok(api.post("/topics/t/erase", Map.of("beforeOffset", 1)));
        ok(api.call("dead", "redrive", Map.of()));
        assertThat(status("offset=0").path("removed").asBoolean()).isTrue();
        assertThat(states("offset=0")).contains("idle REMOVED 0", "dead WAITING 0");
        api.ack("dead", api.take("dead", 1));
        refused(api.get("/topics/t/message-status?id=i"), Reason.NOT_FOUND);
    }

    @Test
    void timedMessagesAreScheduledCancelledOrExpired() {
        api.subscribe("s", "t", Map.of());
        api.publish(
                "t",
                List.of(
                        Map.of("text", "a", "delay", "600s"),
                        Map.of("text", "b", "delay", "600s"),
                        Map.of("text", "c", "expireTime", "2020-01-01T00:00:00Z")));
        ok(api.post("/topics/t/scheduled/cancel", Map.of("offset", 1)));
        for (int look = 0; look < 2; look++) {
            assertThat(Stream.of(0, 1, 2).flatMap(offset -> states("offset=" + offset).stream()))
                    .containsExactly("s SCHEDULED 0", "s CANCELLED 0", "s EXPIRED 0");
            assertThat(api.pull("s")).isEmpty();
        }
    }

    @Test
    void anIdIsFoundFarBackInAnyPartitionWithoutADedupWindow() {
        ok(api.put("/topics/wide", Map.of("partitions", 3, "dedupWindow", "0s")));
        Placed old = api.publish("wide", List.of(Map.of("id", "é", "key", "k", "text", "old")))
                .getFirst();
        for (int i = 0; i < 5; i++) {
            api.publishTexts("wide", Bodies.numbers(0, 1500));
        }
        try (Cellbus client = api.client()) {
            MessageStatus found = client.messages("wide").status("é");
            assertThat(new Placed(found.getPartition(), found.getOffset(), false))
                    .isEqualTo(old);
            Placed again = api.publish("wide", List.of(Map.of("id", "é", "key", "k", "text", "new")))
                    .getFirst();
            assertThat(client.messages("wide").status("é").getOffset()).isEqualTo(again.offset());
        }
        refused(
                api.get("/topics/wide/message-status?id=%C3%A9&publishedBefore=2020-01-01T00:00:00Z"),
                Reason.NOT_FOUND);
        refused(api.get("/topics/wide/message-status?offset=0"), Reason.INVALID_ARGUMENT);
    }

    @Test
    void itShowsNothingBeyondTheGrantedTopic() {
        api.createTopic("payroll", 1);
        api.subscribe("salaries", "payroll", Map.of());
        api.publishTexts("t", List.of("secret"));
        Caller publisher = api.granted("t", "PUBLISH");
        assertThat(ok(publisher.get("/topics/t/message-status?offset=0")).toString())
                .doesNotContain("secret", "salaries");
        refused(publisher.get("/topics/t/message-status?offset=0&subscription=salaries"), Reason.NOT_FOUND);
        refused(publisher.get("/topics/payroll/message-status?offset=0"), Reason.PERMISSION_DENIED);
        for (String unclear : List.of("partition=0", "offset=0&id=i", "offset=-1", "id=", "offset=0&partition=1")) {
            refused(publisher.get("/topics/t/message-status?" + unclear), Reason.INVALID_ARGUMENT);
        }
    }
}
