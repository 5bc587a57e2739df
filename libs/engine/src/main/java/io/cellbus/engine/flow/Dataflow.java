package io.cellbus.engine.flow;

import com.google.common.base.Preconditions;
import com.google.common.math.LongMath;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.RowFormat;
import io.cellbus.engine.sink.Sink;
import io.cellbus.engine.source.Watermarks;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A running plan. Its caller gives it messages, the clock and what is known of idleness, and each call has given all
 * its output when it returns. A source is named by its index in the plan, and times are microseconds since 1970. For
 * one thread at a time; after an exception it must be made anew.
 */
public final class Dataflow {
    public static final int CHUNK_MESSAGES = RowBatch.CAPACITY;

    private static final int PLAN_FORMAT = 1;
    private static final int STATE_FORMAT = 1;

    private final Budget budget;
    private final Output output;
    private final @Nullable Executor helpers;
    private final boolean checkpointed;
    private final Tally tally = new Tally();
    private final Graph graph;
    private final List<Inlet> inlets = new ArrayList<>();
    private boolean started;

    /**
     * @param helpers decode messages; none is ever waited for before it has begun
     * @param checkpointed it will be saved
     */
    public Dataflow(Plan plan, Budget budget, Output output, @Nullable Executor helpers, boolean checkpointed) {
        if (plan.getFormat() != PLAN_FORMAT) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The plan has format " + plan.getFormat() + "; this version reads " + PLAN_FORMAT + ".");
        }
        this.budget = budget;
        this.output = output;
        this.helpers = helpers;
        this.checkpointed = checkpointed;
        RowFormat format = new RowFormat(plan);
        Sink sink =
                Sink.of(plan, format, output, new Wiring(List.of(), rows -> {}, budget, tally.faults, checkpointed));
        this.graph = new Graph(plan, sink, budget, tally.faults, checkpointed);
        for (StreamSource source : plan.getSourcesList()) {
            inlets.add(new Inlet(source, plan.getBounded(), graph.scanOf(inlets.size()), format));
        }
    }

    /** Comes before the source is fed, and whenever the number grows. */
    public void setPartitions(int source, int count) {
        inlets.get(source).watermarks.cover(count);
    }

    /** Gives the rows that need no input, once in the query's life. Every call that can give output implies it. */
    public void start() {
        if (!started) {
            started = true;
            graph.start();
            advance();
        }
    }

    /** Takes the batches' offsets from the first, up to and without the second. Nothing runs before the feed does. */
    public Feed feed(int source, int partition, List<StoredBatch> batches, long from, long until, int chunkMessages) {
        Inlet inlet = inlets.get(source);
        Feed.Range range = new Feed.Range(partition, from, until, Math.clamp(chunkMessages, 1, CHUNK_MESSAGES));
        return new Feed(inlet, range, batches, helpers, chunk -> run(inlet, partition, chunk));
    }

    private void run(Inlet inlet, int partition, Inlet.Prepared prepared) {
        start();
        budget.check();
        inlet.run(partition, prepared, tally.read());
        tally.add(prepared.chunk().size(), prepared.failed());
        prepared.chunk().forEachRejection(rejection -> {
            tally.add(rejection.kind());
            output.reject(rejection);
        });
        advance();
    }

    private void advance() {
        for (Inlet inlet : inlets) {
            inlet.scan.watermark = inlet.watermarks.ofStream();
        }
        graph.advance();
    }

    /** An idle partition holds no window open, until it is fed again. */
    public void setIdle(int source, int partition, boolean idle) {
        start();
        Watermarks watermarks = inlets.get(source).watermarks;
        long before = watermarks.ofStream();
        watermarks.setIdle(partition, idle);
        if (watermarks.ofStream() > before) {
            advance();
        }
    }

    public boolean isIdle(int source, int partition) {
        return inlets.get(source).watermarks.isIdle(partition);
    }

    /**
     * Moves the watermark of each stream whose partitions are all idle: just far enough to give what waits for it, and
     * never past the clock less the stream's lateness.
     */
    public void advanceClock(long now) {
        start();
        // What one node gives may wait in the next.
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Inlet inlet : inlets) {
                long target = isQuiet(inlet)
                        ? Math.min(pendingOn(inlet).all(), now - inlet.source.getLateness())
                        : Operator.NO_TIME;
                if (target > inlet.watermarks.ofStream()) {
                    inlet.watermarks.advanceStream(target);
                    advance();
                    moved = true;
                }
            }
        }
    }

    /** When {@link #advanceClock} next has something to give, or Long.MAX_VALUE. Any other call may change it. */
    public long nextFlushTime() {
        long first = Long.MAX_VALUE;
        for (Inlet inlet : inlets) {
            if (isQuiet(inlet)) {
                long due = pendingOn(inlet).next();
                first = Math.min(first, LongMath.saturatedAdd(due, inlet.source.getLateness()));
            }
        }
        return first;
    }

    private Graph.Pending pendingOn(Inlet inlet) {
        return graph.pendingOn(
                inlet.scan, scan -> isQuiet(inlets.get(scan.plan.getScan().getSource())));
    }

    private static boolean isQuiet(Inlet inlet) {
        return inlet.timed && inlet.watermarks.isAllIdle();
    }

    /** The least of the streams that something waits for, or {@link Operator#NO_TIME}. */
    public long watermark() {
        return inlets.stream()
                .filter(inlet -> inlet.timed)
                .mapToLong(inlet -> inlet.watermarks.ofStream())
                .min()
                .orElse(Operator.NO_TIME);
    }

    /** What the partition's next message is judged against. */
    public long watermark(int source, int partition) {
        return inlets.get(source).watermarks.of(partition);
    }

    public Counters counters() {
        return tally.with(graph.sink);
    }

    /** A LIMIT is met, so that no more input can change the result. */
    public boolean isSatisfied() {
        return graph.isSatisfied();
    }

    /** Ends the input, and gives all that waited. */
    public void finish() {
        start();
        inlets.forEach(inlet -> inlet.watermarks.advanceStream(Operator.END_OF_TIME));
        advance();
    }

    /** Writes all of its state, or what changed since the last save or load. Input positions are the caller's. */
    public void save(OutputStream stream, boolean whole) throws IOException {
        Preconditions.checkState(checkpointed, "The dataflow keeps no record of changes.");
        CodedOutputStream out = CodedOutputStream.newInstance(stream);
        out.writeUInt32NoTag(STATE_FORMAT);
        out.writeBoolNoTag(started);
        tally.save(out);
        for (Inlet inlet : inlets) {
            inlet.watermarks.save(out);
        }
        graph.save(out, whole);
        out.flush();
    }

    /** Applies one save. A new dataflow gets the last whole one and then those after it, or all if none was whole. */
    public void load(InputStream stream) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(stream);
        int format = in.readUInt32();
        if (format != STATE_FORMAT) {
            throw Reason.DATA_CORRUPT.because(
                    "The query's state has format " + format + "; this version reads " + STATE_FORMAT + ".");
        }
        started = in.readBool();
        tally.load(in);
        for (Inlet inlet : inlets) {
            inlet.watermarks.load(in);
            inlet.scan.watermark = inlet.watermarks.ofStream();
        }
        graph.load(in);
        if (!in.isAtEnd()) {
            throw Reason.DATA_CORRUPT.because("The query's state does not match its plan.");
        }
    }
}
