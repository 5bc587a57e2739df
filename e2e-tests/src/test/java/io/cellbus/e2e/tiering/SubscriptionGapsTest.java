package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A subscription gets past messages that are removed under it. */
class SubscriptionGapsTest extends HurriedTest {
    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @Test
    void erasedOffsetsAreCountedOnceAndOnlyForThoseWhoMissedThem() {
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", Bodies.numbers(0, 10));
        api.ack("s", api.take("s", 2));
        List<Seen> inFlight = api.take("s", 1);
        ok(api.post("/topics/t/erase", Map.of("beforeOffset", 7)));

        assertThat(api.status("s").path("lost").asLong()).isEqualTo(4);
        assertThat(api.lag("s")).isEqualTo(4);
        JsonNode pulled = ok(api.call("s", "pull", Map.of()));
        assertThat(pulled.path("lost").asLong()).isEqualTo(4);
        assertThat(pulled.findValuesAsText("text")).containsExactly("7", "8", "9");

        api.nack("s", inFlight, Map.of("delay", "0s"));
        assertThat(ok(api.call("s", "pull", Map.of("wait", "30s"))).path("lost").asLong())
                .isEqualTo(1);
        assertThat(ok(api.call("s", "pull", Map.of())).path("lost").asLong()).isZero();

        ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        api.subscribe("late", "t", Map.of());
        for (String subscription : List.of("s", "late")) {
            assertThat(Seen.texts(api.pull(subscription))).containsExactly("7", "8", "9");
        }
        assertThat(api.status("s").path("lost").asLong()).isEqualTo(5);
        assertThat(api.status("late").path("lost").asLong()).isZero();
    }

    @Test
    void anErasedMessageDoesNotHoldItsPartitionUntilItsRetry() {
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
        api.publish(
                "t",
                List.of(
                        Bodies.keyed("poison", "0"),
                        Bodies.keyed("a", "1"),
                        Bodies.keyed("poison", "2"),
                        Bodies.keyed("b", "3")));
        api.nack("s", api.take("s", 1), Map.of("delay", "86400s"));
        assertThat(api.pull("s")).isEmpty();

        ok(api.post("/topics/t/erase", Map.of("key", "poison")));
        List<Seen> rest = api.take("s", 2);
        assertThat(Seen.texts(rest)).containsExactly("1", "3");
        api.ack("s", rest);
        assertThat(api.lag("s")).isZero();
        assertThat(api.status("s").path("lost").asLong()).isZero();
    }

    @Test
    void aMessageThatIsErasedInFlightLeavesNoDeadLetter() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publish("t", List.of(Bodies.keyed("a", "0"), Bodies.keyed("erased", "1"), Bodies.keyed("b", "2")));
        List<Seen> inFlight = api.take("s", 3);
        ok(api.post("/topics/t/erase", Map.of("key", "erased")));
        await("the erasure").until(() -> history("t").size() == 2);

        api.nack("s", inFlight, Map.of());
        await("no lag").until(() -> api.lag("s") == 0);
        assertThat(Seen.texts(history("t:dead:s"))).containsExactly("0", "2");
    }
}
