package io.cellbus.cell.server;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.cell.cli.Failures;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Runs Quarkus on the calling thread. On a signal the process stays until this is closed, so the caller can stop
 * the database after the services, which a second shutdown hook would race with.
 */
final class Server implements AutoCloseable {
    private static final Duration STOP_TIME = Duration.ofSeconds(90);

    /** Quarkus makes the {@link Application} itself, and passes it only strings. */
    private static volatile OnReady onReady = () -> {};

    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean signalled;

    interface OnReady {
        void run() throws IOException;
    }

    Server() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::holdUntilClosed, "cell-shutdown"));
    }

    /** Returns once the services have stopped. */
    void run(OnReady action) throws IOException {
        if (signalled) {
            return;
        }
        onReady = action;
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Quarkus.run(Application.class, (_, cause) -> failure.set(cause));
        Throwable cause = failure.get();
        if (cause != null && !signalled) {
            throw new IOException("The cell did not start: " + Failures.describe(cause), cause);
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void holdUntilClosed() {
        signalled = true;
        var _ = Uninterruptibles.awaitUninterruptibly(closed, STOP_TIME);
    }

    /** Runs once every service has started. */
    public static final class Application implements QuarkusApplication {
        @Override
        public int run(String... arguments) throws IOException {
            onReady.run();
            Quarkus.waitForExit();
            return 0;
        }
    }
}
