package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When a message comes again. Times are lower bounds, which a slow machine cannot break. */
class RetryTest extends SharedCellTest {
    private static final Duration CLOCK_GRAIN = Duration.ofMillis(5);

    @BeforeEach
    void publish() {
        api.createTopic("t", 1);
        api.publish("t", List.of(keyed("a", "a1")));
    }

    @Test
    void aNackWaitsItsDelay() {
        api.subscribe("s", "t", Map.of("minBackoff", "600s", "maxBackoff", "600s"));
        List<Seen> first = api.take("s", 1);
        assertThat(first).extracting(Seen::attempt).containsExactly(1);

        Instant start = Instant.now();
        api.nack("s", first, Map.of("delay", "0.7s"));
        List<Seen> second = takeNoSoonerThan(start, 700);
        assertThat(second).extracting(Seen::attempt).containsExactly(2);

        api.nack("s", second, Map.of("delay", "0s"));
        assertThat(api.take("s", 1)).extracting(Seen::attempt).containsExactly(3);
    }

    @Test
    void aDelayedMessageHoldsNoOtherBack() {
        api.subscribe("s", "t", Map.of());
        api.nack("s", api.take("s", 1), Map.of("delay", "600s"));
        api.publishTexts("t", List.of("next"));
        assertThat(texts(api.pull("s"))).containsExactly("next");
        assertThat(api.lag("s")).isEqualTo(2);
    }

    @Test
    void theBackoffDoubles() {
        api.subscribe("s", "t", Map.of("minBackoff", "0.2s"));
        List<Seen> held = api.take("s", 1);
        for (int millis : new int[] {200, 400, 800}) {
            Instant start = Instant.now();
            api.nack("s", held, Map.of());
            held = takeNoSoonerThan(start, millis);
        }
        assertThat(held).extracting(Seen::attempt).containsExactly(4);
    }

    @Test
    void theBackoffStopsAtItsMaximum() {
        api.subscribe("s", "t", Map.of("minBackoff", "0.01s", "maxBackoff", "0.02s", "maxAttempts", 30));
        // Doubling unchecked, the last wait would take hours.
        for (int attempt = 1; attempt < 22; attempt++) {
            api.nack("s", api.take("s", 1), Map.of());
        }
        assertThat(api.take("s", 1)).extracting(Seen::attempt).containsExactly(22);
    }

    @Test
    void anUnsettledMessageReturnsAfterTheAckTimeout() {
        api.subscribe("s", "t", Map.of("ackTimeout", "1s", "minBackoff", "0.01s"));
        Instant start = Instant.now();
        api.take("s", 1);
        assertThat(takeNoSoonerThan(start, 1000)).extracting(Seen::attempt).containsExactly(2);
    }

    @Test
    void anExtendSetsANewAckTimeout() {
        api.subscribe("s", "t", Map.of("minBackoff", "0.01s"));
        List<Seen> held = api.take("s", 1);
        Instant start = Instant.now();
        assertThat(api.settle("s", "extend", held, Map.of("ackTimeout", "1.5s")))
                .isEmpty();
        assertThat(takeNoSoonerThan(start, 1500)).extracting(Seen::attempt).containsExactly(2);
    }

    @Test
    void aLateAckCountsWhileNobodyElseHoldsTheMessage() {
        api.subscribe("s", "t", Map.of());
        List<Seen> late = takeAndLetExpire();
        api.ack("s", late);
        assertThat(api.lag("s")).isZero();
        assertThat(api.pull("s")).isEmpty();
    }

    @Test
    void aLateSettlementCannotReleaseAKeyThatAnotherConsumerHolds() {
        api.subscribe("s", "t", Map.of("order", "KEY", "minBackoff", "0.01s"));
        api.publish("t", List.of(keyed("a", "a2")));
        List<Seen> late = takeAndLetExpire();
        List<Seen> current = api.take("s", 1);
        assertThat(texts(current)).containsExactly("a1");

        for (String verb : List.of("ack", "nack", "extend")) {
            assertThat(api.settle("s", verb, late, Map.of())).as(verb).isEqualTo(Seen.ackIds(late));
        }
        assertThat(api.pull("s", 10, "0.1s")).isEmpty();
        assertThat(api.lag("s")).isEqualTo(2);

        api.ack("s", current);
        assertThat(texts(api.take("s", 1))).containsExactly("a2");
    }

    @Test
    void anAckCanBeRepeatedAndOutlastsALaterNack() {
        api.subscribe("s", "t", Map.of());
        List<Seen> held = api.take("s", 1);
        api.ack("s", held);
        api.ack("s", held);
        api.settle("s", "nack", held, Map.of("delay", "0s"));
        assertThat(api.pull("s")).isEmpty();
        assertThat(api.lag("s")).isZero();
    }

    private List<Seen> takeAndLetExpire() {
        List<Seen> taken = api.take("s", 1);
        assertThat(api.settle("s", "extend", taken, Map.of("ackTimeout", "1s"))).isEmpty();
        await("the ack timeout").until(() -> api.status("s").path("inFlight").asLong() == 0);
        return taken;
    }

    private List<Seen> takeNoSoonerThan(Instant start, int millis) {
        List<Seen> taken = api.take("s", 1);
        assertThat(Duration.between(start, Instant.now()))
                .isGreaterThan(Duration.ofMillis(millis).minus(CLOCK_GRAIN));
        return taken;
    }

    @Test
    void anExpiryFreesAKeyForAWaitingPull() {
        api.createTopic("expiring", 1);
        api.subscribe("keys", "expiring", Map.of("order", "KEY"));
        api.publish(
                "expiring",
                List.of(Map.of("key", "k", "text", "brief", "ttl", "2s"), Map.of("key", "k", "text", "next")));
        api.nack("keys", api.take("keys", 1), Map.of("delay", "600s"));

        assertThat(texts(api.pull("keys", 10, "20s"))).containsExactly("next");
    }
}
