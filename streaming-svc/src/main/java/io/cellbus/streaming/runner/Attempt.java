package io.cellbus.streaming.runner;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.api.stored.Progress;
import io.cellbus.api.stored.QueryCounts;
import io.cellbus.api.stored.QueryNotes;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.Committer;
import io.cellbus.streaming.checkpoint.StepLoop;
import io.cellbus.streaming.checkpoint.Work;
import io.cellbus.streaming.input.InputReader;
import io.cellbus.streaming.input.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one version of a saved query from its checkpoint: it sends the output that is pending, deletes the keys of
 * earlier runs, and then reads on. After an exception it must be made anew. For one thread, which may wait.
 */
final class Attempt implements AutoCloseable {
    /** Whoever saved the query has lost a grant that it needs. */
    static final class Denied extends RuntimeException {
        Denied() {
            super(null, null, false, false);
        }
    }

    /** {@code check} throws once the attempt must end, and {@code wake} follows whatever it may be waiting for. */
    record Signals(Runnable check, Runnable wake) {}

    private enum Phase {
        SENDING,
        CLEARING,
        RUNNING,
        RESTING
    }

    private final SavedQuery query;
    private final Surroundings around;
    private final Commons commons;
    private final Chunking chunking;
    private final Signals signals;
    private final Committer committer;
    private Phase phase = Phase.SENDING;
    private @Nullable StepLoop loop;
    private @Nullable Allowance allowance;
    private Progress reported;

    Attempt(SavedQuery query, Surroundings around, Commons commons, Chunking chunking, Signals signals) {
        this.query = query;
        this.around = around;
        this.commons = commons;
        this.chunking = chunking;
        this.signals = signals;
        Resource<?> resource = query.resource();
        this.committer = new Committer(
                around.checkpoints(),
                new Committer.Owner(
                        ResourceWorkers.Assignment.of(resource).key(), resource.workspace(), resource.version()),
                new Outbox.Means(
                        new QueryOutlet(query, around.outlet()), commons.capacity, commons.nanos, signals.wake()));
        this.reported = committer.checkpoint().getProgress();
    }

    /** Does the next thing that is due, and returns whether there was one. */
    boolean step() {
        signals.check().run();
        if (loop == null) {
            return phase == Phase.SENDING && sendPending();
        }
        if (phase == Phase.CLEARING && loop.isFinished()) {
            loop.close();
            run();
            return true;
        }
        boolean worked = loop.step();
        report();
        return worked || (phase == Phase.CLEARING && loop.isFinished());
    }

    /** How long to wait for a wake, after {@link #step} found nothing to do. */
    long nanosUntilDue() {
        return loop == null ? committer.nanosUntilDue() : loop.nanosUntilDue();
    }

    private boolean sendPending() {
        committer.advance();
        if (!committer.isIdle()) {
            return false;
        }
        if (committer.isSettled()) {
            begin();
        } else {
            committer.settle();
        }
        return true;
    }

    private void begin() {
        around.dropOtherHolds(query);
        Checkpoint checkpoint = committer.checkpoint();
        if (query.stored().getPaused()
                || checkpoint.getFailedVersion() == query.resource().version()) {
            phase = Phase.RESTING;
            return;
        }
        requireGrants();
        boolean fresh = resumption().isFresh();
        around.hold(query, fresh);
        if (fresh && checkpoint.hasProgress() && query.plan().getUpdating()) {
            StaleKeys stale = new StaleKeys(query, signals.check());
            phase = Phase.CLEARING;
            loop = loopOf(stale, List.of(stale.source()), false, 0);
        } else {
            run();
        }
    }

    private Resumption resumption() {
        Checkpoint checkpoint = committer.checkpoint();
        return Resumption.of(
                query, checkpoint.getProgress(), checkpoint.getOutbox().getDeadLettered());
    }

    private void run() {
        long maxStateBytes = query.spec().getMaxStateBytes();
        allowance = new Allowance(
                commons,
                signals.wake(),
                maxStateBytes,
                () -> Reason.TOO_LARGE.because("Its state would outgrow maxStateBytes, which is " + maxStateBytes
                        + ". Raise that, and the query goes on from where it stopped."),
                signals.check());
        Resumption from = resumption();
        QueryWork work = QueryWork.of(query, from.notes(), allowance, chunking, commons.helpers);
        if (from.loads()) {
            committer.load(work.flow::load);
            around.release(committer.checkpoint().getProgress().getInputsList());
        }
        work.flow.start();
        phase = Phase.RUNNING;
        loop = loopOf(work, from.sources(), from.loads(), from.lost());
    }

    private StepLoop loopOf(Work work, List<Source> sources, boolean resumed, long lost) {
        InputReader reader = new InputReader(
                sources,
                phase == Phase.CLEARING,
                new InputReader.Means(around.upstream(), commons.input, commons.nanos, signals.wake()));
        return new StepLoop(
                work,
                reader,
                committer,
                new StepLoop.Means(commons.output, commons.nanos, this::requireGrants),
                resumed,
                lost);
    }

    private void requireGrants() {
        if (around.missingGrant(query).isPresent()) {
            throw new Denied();
        }
    }

    /** Tells the holds and the metrics of a step that has been committed. */
    private void report() {
        Progress progress = committer.checkpoint().getProgress();
        if (phase != Phase.RUNNING || progress.equals(reported)) {
            return;
        }
        QueryNotes now = Resumption.notesOf(progress);
        QueryNotes before = Resumption.notesOf(reported);
        reported = progress;
        if (now.getRun() == query.stored().getRun().getId()) {
            QueryCounts base = before.getRun() == now.getRun() ? before.getCounts() : now.getInherited();
            commons.read.increment((double) (now.getCounts().getRead() - base.getRead()));
            commons.written.increment((double) (now.getCounts().getWritten() - base.getWritten()));
            around.release(progress.getInputsList());
        }
    }

    @Override
    public void close() {
        if (loop != null) {
            loop.close();
        }
        if (allowance != null) {
            allowance.close();
        }
        committer.close();
    }
}
