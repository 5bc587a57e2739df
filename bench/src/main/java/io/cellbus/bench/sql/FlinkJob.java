package io.cellbus.bench.sql;

import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;
import java.util.Objects;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** What the harness shares with the subtasks of the one job that runs, which Flink builds from serialized copies. */
final class FlinkJob {
    private static final AtomicReference<FlinkJob> CURRENT = new AtomicReference<>();

    private final byte[][] bids;
    private final Tally rows = new Tally(0);
    private final CyclicBarrier warm;
    private volatile long startNanos;
    private long endNanos;

    private FlinkJob(byte[][] bids) {
        this.bids = bids;
        this.warm = new CyclicBarrier(Bids.PARTITIONS, () -> startNanos = System.nanoTime());
    }

    static FlinkJob begin(byte[][] bids) {
        FlinkJob job = new FlinkJob(bids);
        CURRENT.set(job);
        return job;
    }

    static FlinkJob current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    int count() {
        return bids.length;
    }

    /** The numbers run through one partition, then the next. The clock starts once every partition is warm. */
    byte[] bid(int number) throws Exception {
        int each = bids.length / Bids.PARTITIONS;
        int partition = number / each;
        int offset = number - partition * each;
        if (offset == Bids.firstTimed(each)) {
            warm.await(Driver.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
        return bids[(offset / Bids.BLOCK * Bids.PARTITIONS + partition) * Bids.BLOCK + offset % Bids.BLOCK];
    }

    /** A sink's subtask has had its last row. */
    synchronized void finished(Tally own) {
        endNanos = System.nanoTime();
        rows.addAll(own);
    }

    synchronized Tally rows() {
        return rows;
    }

    synchronized double rate() {
        return (bids.length - Bids.firstTimed(bids.length)) * 1e9 / (endNanos - startNanos);
    }
}
