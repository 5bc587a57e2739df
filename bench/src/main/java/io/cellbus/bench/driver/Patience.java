package io.cellbus.bench.driver;

import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waits for what a server does in the background. */
public final class Patience {
    private Patience() {}

    public static void await(String what, BooleanSupplier done) throws InterruptedException, TimeoutException {
        await(what, Duration.ofMillis(200), done);
    }

    public static void await(String what, Duration pause, BooleanSupplier done)
            throws InterruptedException, TimeoutException {
        long deadline = System.nanoTime() + Driver.PATIENCE.toNanos();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("Gave up waiting for " + what + ".");
            }
            Thread.sleep(pause);
        }
    }
}
