package io.cellbus.pubsub.admission;

import io.cellbus.api.Reason;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * The room that is left in one place that publishes fill. It is measured again each time a share of it has been handed
 * out, so readings come faster as it runs low, and no publish waits for one. For the session's context only.
 */
final class Headroom {
    private static final Logger LOG = Logger.getLogger(Headroom.class);

    /** Leaves room for other replicas, and for the database's log and indexes. */
    private static final int SHARE = 16;

    private final Supplier<Future<Long>> gauge;
    private final String whenFull;
    private long bytesLeft = Long.MAX_VALUE;
    private long bytesSinceReading;
    private boolean measuring;

    Headroom(Supplier<Future<Long>> gauge, String whenFull) {
        this.gauge = gauge;
        this.whenFull = whenFull;
    }

    boolean isFull() {
        return bytesLeft <= 0;
    }

    void take(long bytes) {
        if (isFull()) {
            throw Reason.STORAGE_FULL.because(whenFull);
        }
        bytesSinceReading += bytes;
        measureIfDue();
    }

    private void measureIfDue() {
        if (!isFull() && bytesSinceReading > bytesLeft / SHARE) {
            measure();
        }
    }

    /** A reading that fails leaves the last one standing. */
    void measure() {
        if (measuring) {
            return;
        }
        measuring = true;
        bytesSinceReading = 0;
        gauge.get().onComplete(reading -> {
            measuring = false;
            if (reading.succeeded()) {
                note(reading.result());
                measureIfDue();
            }
        });
    }

    private void note(long left) {
        if (left <= 0 && !isFull()) {
            LOG.warnf("Publishes are refused. %s", whenFull);
        } else if (left > 0 && isFull()) {
            LOG.info("There is room for publishes again.");
        }
        bytesLeft = left;
    }
}
