package io.cellbus.streaming.input;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets one thread sleep until another has news for it. */
public final class Bell {
    private final Semaphore rings = new Semaphore(0);

    public void ring() {
        rings.release();
    }

    /** Returns at once if it has rung since the last wait. */
    public void await(long nanos) {
        var _ = Uninterruptibles.tryAcquireUninterruptibly(
                rings, Math.min(nanos, Long.MAX_VALUE / 2), TimeUnit.NANOSECONDS);
        rings.drainPermits();
    }
}
