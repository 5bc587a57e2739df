package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions on a topic that gains partitions. */
class GrowthOrderTest extends SharedCellTest {
    private static final int KEYS = 20;

    private void publishRound(String text) {
        api.publish(
                "t",
                IntStream.range(0, KEYS).mapToObj(key -> keyed("k" + key, text)).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"KEY", "PARTITION"})
    void nothingPassesACutUntilAllBeforeItIsSettled(String order) {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", order));
        for (int partitions = 1; partitions <= 3; partitions++) {
            api.createTopic("t", partitions);
            publishRound("over " + partitions);
        }
        for (int pass = 0; pass < 2; pass++) {
            for (int partitions = 1; partitions <= 3; partitions++) {
                List<Seen> round = api.pull("s");
                assertThat(texts(round)).hasSize(KEYS).containsOnly("over " + partitions);
                api.ack("s", round.subList(0, KEYS - 1));
                assertThat(api.pull("s")).isEmpty();
                api.ack("s", round.subList(KEYS - 1, KEYS));
            }
            ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"KEY", "PARTITION"})
    void scheduledMessagesKeepTheirOrderAcrossACut(String order) {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", order));
        Instant due = Instant.now().plusSeconds(2);
        for (int partitions = 1; partitions <= 2; partitions++) {
            api.createTopic("t", partitions);
            String text = "over " + partitions;
            api.publish(
                    "t",
                    IntStream.range(0, KEYS)
                            .mapToObj(key -> Map.<String, Object>of(
                                    "key", "k" + key, "text", text, "deliverTime", due.toString()))
                            .toList());
        }

        List<Seen> first = api.pull("s", 2 * KEYS, "60s");
        assertThat(texts(first)).hasSize(KEYS).containsOnly("over 1");
        assertThat(api.pull("s")).isEmpty();
        api.ack("s", first);

        assertThat(texts(api.pull("s"))).hasSize(KEYS).containsOnly("over 2");
    }

    @Test
    void aWorkQueueDoesNotWaitAndAPendingMessageHoldsNoCut() {
        api.createTopic("t", 1);
        api.subscribe("queue", "t", Map.of());
        api.subscribe("keys", "t", Map.of("order", "KEY"));
        api.publish("t", List.of(Map.of("key", "k0", "text", "pending", "delay", "600s")));
        api.createTopic("t", 2);
        publishRound("first");
        api.createTopic("t", 4);
        publishRound("second");

        assertThat(api.pull("queue")).hasSize(2 * KEYS);
        assertThat(texts(api.pull("keys"))).hasSize(KEYS).containsOnly("first");
        assertThat(api.status("keys").path("partitions")).hasSize(4);
    }
}
