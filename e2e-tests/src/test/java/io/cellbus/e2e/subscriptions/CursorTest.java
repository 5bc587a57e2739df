package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where a subscription stands: start, seek and lag. */
class CursorTest extends SharedCellTest {
    @BeforeEach
    void subscribe() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());
    }

    @Test
    void eachSubscriptionHasItsOwnStartAndProgress() {
        api.publishTexts("t", List.of("before"));
        api.ack("s", api.take("s", 1));
        api.subscribe("earliest", "t", Map.of("start", "EARLIEST"));
        api.subscribe("latest", "t", Map.of("start", "LATEST"));
        api.publishTexts("t", List.of("after"));
        api.subscribe("latest", "t", Map.of("start", "LATEST", "maxAttempts", 9));

        assertThat(texts(api.pull("s"))).containsExactly("after");
        assertThat(texts(api.pull("earliest"))).containsExactly("before", "after");
        assertThat(texts(api.pull("latest"))).containsExactly("after");
    }

    @Test
    void aSubscriptionMadeAgainStartsAfresh() {
        api.publishTexts("t", List.of("a"));
        api.ack("s", api.take("s", 1));
        ok(api.delete("/subscriptions/s"));
        api.subscribe("s", "t", Map.of());
        assertThat(texts(api.pull("s"))).containsExactly("a");
    }

    @Test
    void aLongPollEndsWithTheFirstMessageOrItsWait() {
        Future<List<Seen>> waiting = Concurrently.start(() -> api.pull("s", 10, "60s"));
        Instant start = Instant.now();
        assertThat(api.pull("s", 10, "0.5s")).isEmpty();
        assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(450));

        api.publishTexts("t", List.of("awaited"));
        assertThat(texts(resultOf(waiting))).containsExactly("awaited");
    }

    @Test
    void aSeekMovesBackAndForth() {
        api.publishTexts("t", numbers(0, 10));
        api.ack("s", api.take("s", 10));

        assertThat(seek(Map.of("offset", 7)).at("/status/lag").asLong()).isEqualTo(3);
        assertThat(texts(api.pull("s"))).isEqualTo(numbers(7, 10));
        seek(Map.of("to", "EARLIEST"));
        assertThat(api.pull("s")).hasSize(10).extracting(Seen::attempt).containsOnly(1);
        assertThat(seek(Map.of("to", "LATEST")).at("/status/lag").textValue()).isEqualTo("0");
        assertThat(api.pull("s")).isEmpty();
    }

    @Test
    void aSeekToATimeFindsTheFirstMessageAtOrAfterIt() {
        api.publishTexts("t", List.of("early"));
        Instant early = api.read("t", 0).getFirst().published();
        await("the clock").until(() -> Instant.now().isAfter(early.plusMillis(2)));
        api.publishTexts("t", List.of("late"));
        Instant late = api.read("t", 0).getLast().published();

        for (Instant time : List.of(late, early.plusNanos(1))) {
            seek(Map.of("time", time.toString()));
            assertThat(texts(api.pull("s"))).as("from %s", time).containsExactly("late");
        }
        seek(Map.of("time", early.toString()));
        assertThat(texts(api.pull("s"))).containsExactly("early", "late");
        seek(Map.of("time", late.plusSeconds(3600).toString()));
        assertThat(api.pull("s")).isEmpty();
    }

    @Test
    void aSeekCanTakeOnePartition() {
        api.createTopic("wide", 2);
        api.subscribe("w", "wide", Map.of());
        api.publish("wide", numbers(0, 20).stream().map(n -> keyed(n, n)).toList());
        api.ack("w", api.take("w", 20));

        ok(api.call("w", "seek", Map.of("offset", 0, "partition", 0)));
        assertThat(texts(api.pull("w"))).isEqualTo(texts(api.read("wide", 0)));
    }

    @Test
    void anAckFromBeforeASeekIsExpired() {
        api.publishTexts("t", List.of("a"));
        List<Seen> before = api.take("s", 1);
        seek(Map.of("offset", 0));
        assertThat(api.settle("s", "ack", before, Map.of())).isEqualTo(Seen.ackIds(before));
        assertThat(texts(api.pull("s"))).containsExactly("a");
    }

    @Test
    void lagCountsWhatIsNotAcknowledgedAndAgesWithTheOldest() {
        api.publishTexts("t", numbers(0, 10));
        List<Seen> taken = api.take("s", 6);
        api.ack("s", List.of(taken.get(0), taken.get(2), taken.get(3)));

        Duration least =
                Duration.between(taken.get(1).published(), Instant.now()).minusMillis(1);
        JsonNode status = api.status("s");
        assertThat(status.path("lag").asLong()).isEqualTo(7);
        assertThat(status.path("inFlight").asLong()).isEqualTo(3);
        assertThat(status.at("/partitions/0/floor").asLong()).isEqualTo(1);
        assertThat(status.at("/partitions/0/endOffset").asLong()).isEqualTo(10);
        assertThat(Duration.parse("PT" + status.path("oldestAge").asText()))
                .isBetween(least, Duration.between(taken.get(1).published(), Instant.now()));

        api.ack("s", List.of(taken.get(1), taken.get(4), taken.get(5)));
        api.ack("s", api.take("s", 4));
        assertThat(api.lag("s")).isZero();
        assertThat(api.status("s").path("oldestAge").asText("0s")).isEqualTo("0s");
    }

    private JsonNode seek(Map<String, ?> target) {
        return ok(api.call("s", "seek", target));
    }
}
