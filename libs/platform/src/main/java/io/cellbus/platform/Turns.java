package io.cellbus.platform;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;

/** Runs steps one after another, each once the one before has completed. For one context, on which they complete. */
public final class Turns {
    private final Queue<Supplier<Future<?>>> steps = new ArrayDeque<>();
    private boolean running;

    /** The step must not throw. */
    public void add(Supplier<Future<?>> step) {
        steps.add(step);
        if (!running) {
            run();
        }
    }

    // A loop, as a chain of futures that complete at once would overflow the stack.
    private void run() {
        running = true;
        while (!steps.isEmpty()) {
            Future<?> step = steps.remove().get();
            if (!step.isComplete()) {
                step.onComplete(done -> run());
                return;
            }
        }
        running = false;
    }
}
