package io.cellbus.streaming.checkpoint;

import com.google.common.base.Preconditions;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.api.stored.Progress;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.platform.relay.Outlet;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Commits a worker's steps, and sends their output. A step is one transaction with its state, its input positions and
 * its output; the next may follow once all that output is stored. For one thread at a time.
 */
public final class Committer implements AutoCloseable {
    /** What an entry counts for at least, so that a recovery has few of them to read. */
    private static final int ENTRY_BYTES = Limits.KIB;

    private static final int MIN_BYTES_BETWEEN_SNAPSHOTS = 64 * Limits.KIB;

    /** A round of less is sent without waiting for a turn on the bounded threads. */
    private static final int LIGHT_BYTES = 64 * Limits.KIB;

    /** {@code version} is the resource's. A step fails with {@link Superseded} once it has another. */
    public record Owner(LeaseKey key, String workspace, long version) {}

    public interface StateLoader {
        void load(InputStream in) throws IOException;
    }

    private final CheckpointStore store;
    private final Owner owner;
    private final Outbox.Means means;
    private final Outbox outbox;
    private Checkpoint head;
    private Checkpoint durable;
    private @Nullable Future<?> writing;
    private long pendingBytes;
    private volatile boolean answered;

    /** Recovers the last checkpoint, whose output it will send again. It blocks. */
    public Committer(CheckpointStore store, Owner owner, Outbox.Means means) {
        this.store = store;
        this.owner = owner;
        this.means = means;
        this.head = Futures.await(store.read());
        this.durable = head;
        Futures.await(store.dropAfter(head.getLastEntry()));
        List<Outbox.Parcel> pending = head.getOutputEntry() == 0 ? List.of() : readOutput(store, head.getOutputEntry());
        this.pendingBytes = Parcels.bytesOf(pending);
        this.outbox = new Outbox(
                owner.key(),
                new Outbox.Means(new AfterCommit(), means.capacity(), means.nanos(), this::wake),
                head.getOutbox(),
                pending);
    }

    private static List<Outbox.Parcel> readOutput(CheckpointStore store, long entry) {
        try {
            return Parcels.read(new PieceReader(store, true).open(entry));
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    private static CellbusException damaged(IOException cause) {
        return Reason.DATA_CORRUPT.because("The checkpoint is damaged. " + Failures.rootMessage(cause), cause);
    }

    private void wake() {
        answered = true;
        means.wake().run();
    }

    /** The last that is known to be committed. */
    public Checkpoint checkpoint() {
        return durable;
    }

    /** Gives the snapshot, and then each change since. It blocks. */
    public void load(StateLoader loader) {
        PieceReader pieces = new PieceReader(store, false);
        for (long entry = head.getSnapshotEntry(); entry <= head.getLastEntry(); entry++) {
            try (InputStream in = pieces.open(entry)) {
                loader.load(in);
            } catch (IOException e) {
                throw damaged(e);
            }
        }
    }

    /** Whether a step may be committed. */
    public boolean isIdle() {
        return writing == null && outbox.isEmpty();
    }

    /** Whether the checkpoint, too, shows that no output is pending. */
    public boolean isSettled() {
        return isIdle() && head.getOutputEntry() == 0;
    }

    /** Whether {@link #advance} has something to do. Any thread may ask. */
    boolean isAnswered() {
        return answered;
    }

    long pendingBytes() {
        return pendingBytes;
    }

    public long nanosUntilDue() {
        return writing == null ? outbox.nanosUntilDue() : Long.MAX_VALUE;
    }

    /** Books the answers that have come, and starts the rounds that are due. */
    public void advance() {
        answered = false;
        if (writing != null && writing.isComplete()) {
            Futures.await(writing);
            writing = null;
            durable = head;
        }
        if (writing == null) {
            outbox.collect();
            if (outbox.isEmpty()) {
                pendingBytes = 0;
            } else if (outbox.nanosUntilDue() <= 0) {
                write(head.toBuilder(), List.of(), 0);
            }
        }
    }

    /** While idle: starts to commit a step. It blocks only to stage what is large. */
    void commit(Work work, Progress progress, boolean firstOfRun) {
        long entry = head.getLastEntry() + 1;
        boolean whole =
                firstOfRun || head.getChangeBytes() >= Math.max(head.getSnapshotBytes(), MIN_BYTES_BETWEEN_SNAPSHOTS);
        Checkpoint.Builder next = head.toBuilder().setProgress(progress).setLastEntry(entry);
        List<Piece> pieces = new ArrayList<>();
        long stateBytes = cut(false, entry, out -> work.save(out, whole), pieces);
        if (whole) {
            next.setSnapshotEntry(entry).setSnapshotBytes(stateBytes).setChangeBytes(0);
        } else {
            next.setChangeBytes(head.getChangeBytes() + Math.max(stateBytes, ENTRY_BYTES));
        }
        List<Outbox.Parcel> output = work.takeOutput();
        pendingBytes = Parcels.bytesOf(output);
        if (!output.isEmpty()) {
            cut(true, entry, out -> Parcels.write(output, out), pieces);
            inTurn(() -> outbox.put(output, work.refusedTopic()));
            next.setOutputEntry(entry).setSettled(head.getProgress());
        }
        write(next, pieces, owner.version());
    }

    private interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private long cut(boolean output, long entry, Content content, List<Piece> into) {
        try (PieceWriter writer = new PieceWriter(store, output, entry)) {
            content.writeTo(writer);
            into.addAll(writer.finish());
            return writer.bytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** While idle: starts to record that the output is stored. */
    public void settle() {
        write(head.toBuilder(), List.of(), 0);
    }

    /** With no write under way: starts to record an error that may pass, or that there is none. */
    public void note(String error) {
        write(head.toBuilder().setLastError(error).clearFailedVersion(), List.of(), 0);
    }

    /**
     * Records an error while no committer is open. It reads no pieces, which may be damaged, and it blocks.
     *
     * @param failedVersion the version of the resource at which the work stops, or 0 if it goes on
     */
    public static void noteIn(CheckpointStore store, String error, long failedVersion) {
        Checkpoint before = Futures.await(store.read());
        Checkpoint.Builder after = before.toBuilder().setLastError(error).setFailedVersion(failedVersion);
        if (!after.build().equals(before)) {
            after.setSequence(before.getSequence() + 1);
            Futures.await(store.commit(new CheckpointStore.Commit(before, after.build(), List.of(), 0)));
        }
    }

    private void write(Checkpoint.Builder next, List<Piece> pieces, long version) {
        Preconditions.checkState(writing == null);
        next.setOutbox(outbox.plan());
        if (outbox.isEmpty()) {
            next.clearOutputEntry().clearSettled();
        }
        if (next.build().equals(head)) {
            writing = Future.succeededFuture();
        } else {
            head = next.setSequence(head.getSequence() + 1).build();
            writing = store.commit(new CheckpointStore.Commit(durable, head, pieces, version));
        }
        writing.onComplete(written -> wake());
        inTurn(outbox::send);
    }

    /** Lets rounds be packed while their commit is under way. No append leaves before that has succeeded. */
    private final class AfterCommit implements Outlet {
        @Override
        public Future<?> append(BatchAppend.Builder append) {
            return Objects.requireNonNull(writing)
                    .transform(written -> written.succeeded()
                            ? means.outlet().append(append).mapEmpty()
                            : Future.failedFuture(Reason.UNAVAILABLE.because("The step was not committed.")));
        }

        @Override
        public Future<?> restore(String topic) {
            return means.outlet().restore(topic);
        }
    }

    private void inTurn(Runnable work) {
        if (pendingBytes < LIGHT_BYTES) {
            work.run();
        } else {
            inTurnAlways(work);
        }
    }

    /** Runs it on the bounded threads, and waits. */
    void inTurnAlways(Runnable work) {
        means.capacity().runInStep(owner.workspace(), work);
    }

    /** Waits for a write under way, so that the next committer sees it. Appends under way are fenced by that one. */
    @Override
    public void close() {
        if (writing != null) {
            Futures.await(writing.otherwiseEmpty());
        }
    }
}
