package io.cellbus.bench.driver;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Counts and fingerprints what is read, touching every payload. One thread adds; another may await. */
public final class Tally {
    private final long expected;
    private final long deadline = System.nanoTime() + Driver.PATIENCE.toNanos();
    private final CountDownLatch full = new CountDownLatch(1);
    private long count;
    private long fingerprint;
    private long firstNanos;
    private long lastNanos;

    public Tally(long expected) {
        this.expected = expected;
    }

    public void add(byte[] payload) {
        add(payload, 0, payload.length);
    }

    public void add(byte[] bytes, int start, int size) {
        add(size, bytes[start + size / 2], bytes[start + size * 3 / 4]);
    }

    void add(ByteBuffer payload) {
        int size = payload.remaining();
        add(size, payload.get(payload.position() + size / 2), payload.get(payload.position() + size * 3 / 4));
    }

    void add(ByteString payload) {
        int size = payload.size();
        add(size, payload.byteAt(size / 2), payload.byteAt(size * 3 / 4));
    }

    private void add(int size, byte one, byte another) {
        // A sum, because a queue need not keep the order.
        fingerprint += ((long) size << 16) + (one << 8) + another;
        if (++count == 1) {
            firstNanos = System.nanoTime();
        }
        if (count == expected) {
            lastNanos = System.nanoTime();
            full.countDown();
        }
    }

    /** Takes in what another thread counted, once that thread is done. */
    public void addAll(Tally other) {
        count += other.count;
        fingerprint += other.fingerprint;
    }

    boolean isFull() {
        return count >= expected;
    }

    /** The condition of a polling loop. */
    boolean wantsMore() throws TimeoutException {
        if (!isFull() && System.nanoTime() - deadline > 0) {
            throw incomplete();
        }
        return !isFull();
    }

    void await() throws InterruptedException, TimeoutException {
        if (!full.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            throw incomplete();
        }
    }

    public long count() {
        return count;
    }

    public long expected() {
        return expected;
    }

    public long firstNanos() {
        return firstNanos;
    }

    public long lastNanos() {
        return lastNanos;
    }

    public void requireSameAs(Tally published) {
        if (count != published.count) {
            throw new IllegalStateException(published.count + " messages were published, but " + count + " read.");
        }
        if (fingerprint != published.fingerprint) {
            throw new IllegalStateException("The payloads that were read differ from those published.");
        }
    }

    private TimeoutException incomplete() {
        return new TimeoutException("Only " + count + " of " + expected + " messages came back.");
    }
}
