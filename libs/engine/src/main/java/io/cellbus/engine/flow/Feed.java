package io.cellbus.engine.flow;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.source.Span;
import io.cellbus.engine.source.Spans;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs stored batches of one partition through a dataflow, a chunk at a time. Helpers decode the next chunks
 * meanwhile. Where chunks end, and so all output, depends on the input alone. For the dataflow's thread.
 */
public final class Feed implements AutoCloseable {
    /** Work ahead is held outside any budget, so it is bounded in what it makes, in jobs and in what it reads. */
    static final int PREPARED_BYTES = 16 * Limits.MIB;

    private static final int JOBS_AHEAD = 6;
    private static final int BYTES_AHEAD = 8 * Limits.MIB;

    /** A job takes batches until it has a chunk's messages or these bytes. */
    private static final int JOB_BYTES = 256 * Limits.KIB;

    /** After so many chunks, or chunks that take so much, a job leaves the rest of its batches to another. */
    private static final int JOB_CHUNKS = 16;

    private static final int JOB_PREPARED_BYTES = 4 * Limits.MIB;

    private record Job(Spans spans, FutureTask<Deque<Inlet.Prepared>> task) {}

    /** The messages to run, and how many at a time. */
    record Range(int partition, long from, long until, int chunkMessages) {}

    private final Inlet inlet;
    private final Range range;
    private final Iterator<StoredBatch> batches;
    private final @Nullable Executor helpers;
    private final Consumer<Inlet.Prepared> flow;
    private final Deque<Job> jobs = new ArrayDeque<>();
    private Deque<Inlet.Prepared> ready = new ArrayDeque<>();
    private long position;
    private boolean closed;

    Feed(
            Inlet inlet,
            Range range,
            List<StoredBatch> batches,
            @Nullable Executor helpers,
            Consumer<Inlet.Prepared> flow) {
        this.inlet = inlet;
        this.range = range;
        this.batches = batches.stream()
                .filter(batch -> batch.getFirstOffset() < range.until())
                .toList()
                .iterator();
        this.helpers = helpers;
        this.flow = flow;
        this.position = range.from();
    }

    /** The offset after the last message that has run. */
    public long position() {
        return position;
    }

    /** Runs one chunk, and gives all its output. Returns false if none was left. */
    public boolean next() {
        while (ready.isEmpty()) {
            if (closed || (jobs.isEmpty() && !batches.hasNext())) {
                return false;
            }
            planAhead();
            Job first = jobs.removeFirst();
            ready = finish(first.task());
            inlet.lastJobBytes = 0;
            ready.forEach(chunk -> inlet.lastJobBytes += chunk.bytes());
            if (first.spans().hasMore()) {
                jobs.addFirst(jobOf(first.spans(), true));
            }
        }
        Inlet.Prepared chunk = ready.removeFirst();
        flow.accept(chunk);
        position = chunk.chunk().nextOffset();
        return true;
    }

    private void planAhead() {
        long bytes = 0;
        for (Job job : jobs) {
            bytes += job.spans().bytes();
        }
        int jobsAhead = Math.clamp(PREPARED_BYTES / Math.max(1, inlet.lastJobBytes), 1, JOBS_AHEAD);
        while (batches.hasNext() && jobs.size() < jobsAhead && bytes < BYTES_AHEAD) {
            Spans spans = new Spans(range.partition(), range.from(), range.until(), range.chunkMessages());
            while (batches.hasNext() && spans.messages() < range.chunkMessages() && spans.bytes() < JOB_BYTES) {
                spans.add(batches.next());
            }
            bytes += spans.bytes();
            jobs.add(jobOf(spans, !jobs.isEmpty()));
        }
    }

    private Job jobOf(Spans spans, boolean offered) {
        Job job = new Job(spans, new FutureTask<>(() -> prepare(spans)));
        if (offered && helpers != null) {
            try {
                helpers.execute(job.task());
            } catch (RejectedExecutionException helpersAreBusy) {
                // This thread does whatever no helper has begun.
            }
        }
        return job;
    }

    private Deque<Inlet.Prepared> prepare(Spans spans) {
        Deque<Inlet.Prepared> chunks = new ArrayDeque<>();
        long bytes = 0;
        while (spans.hasMore() && chunks.size() < JOB_CHUNKS && bytes < JOB_PREPARED_BYTES) {
            Span span = spans.next();
            if (span != null) {
                chunks.add(inlet.prepare(span));
                bytes += chunks.getLast().bytes();
            }
        }
        return chunks;
    }

    /** Running a task that a helper has begun does nothing. While one is at the first, this thread does later ones. */
    private Deque<Inlet.Prepared> finish(FutureTask<Deque<Inlet.Prepared>> first) {
        first.run();
        for (Iterator<Job> later = jobs.iterator(); !first.isDone() && later.hasNext(); ) {
            later.next().task().run();
        }
        try {
            return Objects.requireNonNull(Uninterruptibles.getUninterruptibly(first));
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    /** Spares the helpers the chunks that will not run. */
    @Override
    public void close() {
        closed = true;
        jobs.forEach(job -> job.task().cancel(false));
        jobs.clear();
        ready.clear();
    }
}
