package io.cellbus.e2e.operations;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishes, overwrites keys and acknowledges until it is closed. A message follows from its offset. */
final class Workload implements AutoCloseable {
    /** Makes the cell offload, compact, cool and collect all the time. */
    static final Map<String, String> RESTLESS = Map.of(
            "CELLBUS_UPKEEP_INTERVAL", "50ms",
            "CELLBUS_TIERS_HOT_TIME", "100ms",
            "CELLBUS_TIERS_COLD_AFTER", "1s",
            "CELLBUS_DELETION_GRACE", "200ms");

    private static final int KEYS = 7;
    private static final int LARGE_EVERY = 20;
    private static final Duration PACE = Duration.ofMillis(10);

    /** How many messages had been confirmed at some moment. */
    record Confirmed(int events, int states, int acks) {}

    private final AtomicInteger events = new AtomicInteger();
    private final AtomicInteger states = new AtomicInteger();
    private final AtomicInteger acks = new AtomicInteger();
    private final List<Future<?>> running = new ArrayList<>();
    private volatile boolean closed;

    Workload(Caller api) {
        api.createTopic("events", 1);
        ok(api.put("/topics/states", Map.of("compacted", true)));
        api.subscribe("s", "events", Map.of("order", "PARTITION"));
        api.subscribe("pattern", "notes.*", Map.of());
        api.createWith("notes.before", "before");
        repeat(() -> events.addAndGet(
                api.publishTexts("events", List.of(event(events.get()))).size()));
        repeat(() -> states.addAndGet(api.publish(
                        "states", List.of(Bodies.keyed("k" + states.get() % KEYS, "" + states.get())))
                .size()));
        repeat(() -> {
            List<Seen> taken = api.pull("s", 3, "0.1s");
            if (!taken.isEmpty()) {
                api.ack("s", taken);
                acks.addAndGet(taken.size());
            }
        });
    }

    /** The large ones go straight to the object store. */
    private static String event(long offset) {
        return Bodies.noiseText(offset, offset % LARGE_EVERY == 1 ? 1100 * Limits.KIB : 200);
    }

    private void repeat(Runnable step) {
        running.add(Concurrently.start(() -> {
            while (!closed) {
                step.run();
                Thread.sleep(PACE);
            }
            return null;
        }));
    }

    Confirmed confirmed() {
        running.stream().filter(Future::isDone).forEach(Eventually::resultOf);
        return new Confirmed(events.get(), states.get(), acks.get());
    }

    static void requireKept(Caller restored, Confirmed confirmed) {
        List<Seen> events = restored.read("events", 0);
        assertThat(events.size()).isGreaterThanOrEqualTo(confirmed.events());
        assertThat(events.stream()
                        .filter(seen -> !seen.text().equals(event(seen.offset())))
                        .map(Seen::offset))
                .as("altered offsets")
                .isEmpty();

        JsonNode page = ok(restored.get("/topics/states/messages?limit=100000"));
        long end = page.path("endOffset").asLong();
        assertThat(end).isGreaterThanOrEqualTo(confirmed.states());
        for (long offset = end - KEYS; offset < end; offset++) {
            assertThat(ok(restored.get("/topics/states/messages?limit=1&offset=" + offset))
                            .findValuesAsText("text"))
                    .containsExactly("" + offset);
        }

        restored.createWith("notes.after", "after");
        assertThat(Seen.texts(restored.take("pattern", 2))).containsExactlyInAnyOrder("before", "after");

        restored.publishTexts("events", List.of("after the restore"));
        assertThat(restored.take("s", 1).getFirst().offset()).isBetween((long) confirmed.acks(), (long) events.size());
    }

    @Override
    public void close() {
        closed = true;
        running.forEach(Eventually::resultOf);
    }
}
