package io.cellbus.streaming.checkpoint;

import io.cellbus.api.Limits;
import io.cellbus.api.stored.Progress;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.streaming.input.InputReader;
import io.cellbus.streaming.input.Room;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Reads topics into some {@link Work}, and commits its steps. The next step is computed while the last is committed and
 * sent, so steps grow with the load. For one thread, which may wait.
 */
public final class StepLoop implements AutoCloseable {
    public static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A step ends with the chunk that takes its output past this. */
    public static final int STEP_BYTES = 4 * Limits.MIB;

    /** In its place while the replica holds much output. */
    private static final int SMALL_STEP_BYTES = 32 * Limits.KIB;

    /** How long output waits for more while there is input in hand. */
    private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long QUIET_STEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A loop whose output is stuck for this long gives up the input that it has fetched. */
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** {@code beforeCommit} may throw, to drop the step. */
    public record Means(Room outputRoom, LongSupplier nanos, Runnable beforeCommit) {}

    private final Work work;
    private final InputReader reader;
    private final Committer committer;
    private final Means means;
    private final Room.Claim held;
    private final long lostBefore;
    private boolean firstOfRun;

    /** Since when there have been turns that no step covers. */
    private OptionalLong uncommittedNanos;

    private long busyNanos;
    private long idleNanos;
    private long waitNanos;

    /** @param resumed the work has loaded the committer's state */
    public StepLoop(Work work, InputReader reader, Committer committer, Means means, boolean resumed, long lostBefore) {
        this.work = work;
        this.reader = reader;
        this.committer = committer;
        this.means = means;
        this.held = means.outputRoom().newClaim();
        this.lostBefore = lostBefore;
        this.firstOfRun = !resumed;
        this.busyNanos = means.nanos().getAsLong();
        this.idleNanos = busyNanos;
        this.uncommittedNanos = OptionalLong.of(busyNanos);
    }

    /** Whether a bounded input has been read, and all output is stored. */
    public boolean isFinished() {
        return reader.isFinished() && work.outputBytes() == 0 && committer.isSettled();
    }

    /** How long to wait for a wake, after {@link #step} found nothing to do. */
    public long nanosUntilDue() {
        return waitNanos;
    }

    /** Does the next thing that is due, and returns whether there was one. */
    public boolean step() {
        work.check();
        committer.advance();
        long now = means.nanos().getAsLong();
        waitNanos = committer.nanosUntilDue();
        held.resize(committer.pendingBytes() + work.outputBytes());
        if (committer.isIdle()) {
            idleNanos = now;
            work.sent();
        } else {
            busyNanos = now;
        }
        long limit = means.outputRoom().isAmple() ? STEP_BYTES : SMALL_STEP_BYTES;
        boolean full = work.outputBytes() >= limit || committer.pendingBytes() > 2 * STEP_BYTES;
        boolean readable = !full && reader.isReady();
        if (committer.isIdle() && record(now, readable)) {
            return true;
        }
        if (readable) {
            turn(limit, now);
        } else if (!full) {
            waitNanos = Math.min(waitNanos, reader.nanosUntilDue());
        } else if (isOver(idleNanos, STUCK_NANOS, now)) {
            reader.shed();
            work.dropLot();
        }
        return readable;
    }

    private void turn(long limit, long now) {
        if (uncommittedNanos.isEmpty()) {
            uncommittedNanos = OptionalLong.of(now);
        }
        committer.inTurnAlways(() -> {
            long startNanos = means.nanos().getAsLong();
            reader.read(
                    work,
                    () -> work.outputBytes() >= limit
                            || committer.isAnswered()
                            || means.nanos().getAsLong() - startNanos >= TURN_NANOS);
        });
    }

    /** Starts the write that is due, if one is. */
    private boolean record(long now, boolean readable) {
        String trouble = reader.trouble().map(Throwable::getMessage).orElse("");
        if (!trouble.equals(committer.checkpoint().getLastError())) {
            committer.note(trouble);
        } else if (work.outputBytes() > 0
                ? !readable || isOver(uncommittedNanos.orElse(now), GATHER_NANOS, now)
                : uncommittedNanos.isPresent() && isOver(uncommittedNanos.getAsLong(), QUIET_STEP_NANOS, now)) {
            commit();
        } else if (!committer.isSettled() && work.outputBytes() == 0 && isOver(busyNanos, SETTLE_NANOS, now)) {
            committer.settle();
        } else {
            return false;
        }
        return true;
    }

    private void commit() {
        uncommittedNanos = OptionalLong.empty();
        Progress last = committer.checkpoint().getProgress();
        List<TopicPosition> positions = reader.positions();
        Progress.Builder progress = Progress.newBuilder()
                .addAllInputs(positions)
                .setLost(lostBefore + reader.lost())
                .setNotes(work.notes(positions))
                .setTimeMillis(last.getTimeMillis());
        if (firstOfRun || work.outputBytes() > 0 || !progress.build().equals(last)) {
            means.beforeCommit().run();
            committer.commit(
                    work, progress.setTimeMillis(System.currentTimeMillis()).build(), firstOfRun);
            firstOfRun = false;
        }
    }

    /** If the delay is not over, the loop waits no longer than its end. */
    private boolean isOver(long sinceNanos, long delayNanos, long now) {
        long left = sinceNanos + delayNanos - now;
        if (left > 0) {
            waitNanos = Math.min(waitNanos, left);
        }
        return left <= 0;
    }

    @Override
    public void close() {
        reader.close();
        work.dropLot();
        held.release();
    }
}
