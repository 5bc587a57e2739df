package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scheduled and redriven messages, through a second replica and a kill of the one that owns them. */
class ReturningMessagesTest {
    @Test
    void eachComesOnceAfterAKill(@TempDir Path directory) {
        try (Deployment deployment = new Deployment(directory)) {
            Service owner = deployment.service();
            Service other = deployment.service();
            owner.launch();
            other.start();
            Caller api = owner.awaitReady().admin().newWorkspace();
            Caller viaOther = api.via(other.url());
            api.createTopic("t", 1);
            api.subscribe("s", "t", Map.of("maxAttempts", 1));
            api.publishTexts("t", List.of("acked", "in flight", "queued", "dead"));
            api.nack("s", api.take("s", 4), Map.of());
            ok(api.post("/topics/t/erase", Map.of("beforeOffset", 4)));
            ok(viaOther.call("s", "redrive", Map.of("offset", 0)));
            api.ack("s", api.take("s", 1));
            ok(viaOther.call("s", "redrive", Map.of("offset", 1)));
            api.take("s", 1);

            api.publish(
                    "t",
                    List.of(
                            Map.of("text", "parked", "delay", "4s"),
                            Map.of("text", "cancelled", "delay", "600s"),
                            Map.of("text", "far", "delay", "600s")));
            assertThat(api.pull("s")).isEmpty();
            ok(viaOther.post("/topics/t/scheduled/cancel", Map.of("offset", 5)));
            api.publish("t", List.of(Map.of("text", "unseen", "delay", "1s")));
            ok(viaOther.call("s", "redrive", Map.of("offset", 2)));
            assertThat(state(viaOther, 1)).isEqualTo("IN_FLIGHT");

            api.subscribe("pattern", "p.*", Map.of("start", "LATEST"));
            api.createWith("p.a", "acked");
            api.ack("pattern", api.take("pattern", 1));
            api.publishTexts("p.a", List.of("acked late", "in flight"));
            List<Seen> held = api.take("pattern", 2);
            api.createWith("p.b", "unseen");

            owner.start();
            api.ack("pattern", held.subList(0, 1));
            assertThat(Seen.texts(api.pull("pattern"))).containsExactlyInAnyOrder("in flight", "unseen");
            List<Seen> after = api.take("s", 4);
            assertThat(Seen.texts(after)).containsExactlyInAnyOrder("in flight", "queued", "parked", "unseen");
            api.ack("s", after);
            assertThat(api.pull("s")).isEmpty();
            assertThat(List.of(state(api, 3), state(api, 4), state(api, 5), state(api, 6)))
                    .containsExactly("DEAD", "ACKNOWLEDGED", "CANCELLED", "SCHEDULED");
        }
    }

    private static String state(Caller api, long offset) {
        return ok(api.get("/topics/t/message-status?offset=" + offset))
                .at("/subscriptions/0/state")
                .asText();
    }
}
