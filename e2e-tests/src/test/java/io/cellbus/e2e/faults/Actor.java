package io.cellbus.e2e.faults;

import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Eventually;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Repeats a step on a thread of its own, and counts the steps that got something done. */
final class Actor {
    /** Returns whether it got something done. */
    interface Step {
        boolean run() throws Exception;
    }

    /** Bounds the data that a run writes. */
    private static final Duration PACE = Duration.ofMillis(25);

    private final AtomicInteger progress = new AtomicInteger();
    private final Future<Integer> running;
    private volatile boolean stopping;

    Actor(Step step) {
        running = Concurrently.start(() -> {
            while (!stopping) {
                progress.addAndGet(step.run() ? 1 : 0);
                Thread.sleep(PACE);
            }
            return progress.get();
        });
    }

    /** Throws what a step threw. */
    int progress() {
        return running.isDone() ? Eventually.resultOf(running) : progress.get();
    }

    void stop() {
        stopping = true;
    }

    void finish() {
        stop();
        Eventually.resultOf(running);
    }
}
