package io.cellbus.platform.relay;

import com.google.protobuf.ByteString;
import io.cellbus.api.stored.RelayState;
import io.cellbus.api.stored.SentRound;
import io.cellbus.api.stored.TargetBacklog;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a partition and writes what a {@link Derivation} makes of it to other topics: each copy once and in order,
 * through crashes.
 *
 * <p>A step reads a range of the input, records a round for each topic that has copies in it, and only then sends them.
 * Recovery repeats the recorded rounds, which a topic that has them drops by their sequence. A topic that refuses for
 * now keeps a backlog, and later steps read the input again for it. What one refuses for good is dead-lettered.
 *
 * <p>For one thread at a time, which may wait; any thread may call {@link #wake}.
 */
public final class Relay {
    /** Progress that no round records waits this long for one. */
    private static final long RECORD_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long RELEASE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The key's part is the partition of the input. */
    public record Identity(LeaseKey key, String workspace, String input, String deadLetterTopic) {}

    /** What a relay runs on. {@code record} returns once the state is durable, and throws if the lease is lost. */
    public record Means(Bus bus, Consumer<RelayState> record, Capacity capacity, LongSupplier nanos) {}

    /** Takes up the work from the recorded notes. The input may be another incarnation than they speak of. */
    public interface Resumption {
        Derivation from(ByteString notes, long incarnation);
    }

    private final Semaphore news = new Semaphore(0);
    private final String workspace;
    private final Means means;
    private final Tap tap;
    private final Ledger ledger;
    private final Derivation derivation;
    private final Rounds rounds;
    private RelayState recorded;
    private boolean unrecorded = true;
    private boolean headsTurn;
    private @Nullable RelayState released;
    private long releasedNanos;

    public Relay(Identity identity, Means means, RelayState recorded, Resumption resumption) {
        this.workspace = identity.workspace();
        this.means = means;
        this.recorded = recorded;
        this.tap = new Tap(means.bus(), this::wake);
        this.ledger = new Ledger(recorded, tap.incarnation());
        this.derivation = resumption.from(recorded.getNotes(), tap.incarnation());
        Courier courier = new Courier(
                identity.key(),
                identity.input(),
                identity.deadLetterTopic(),
                means.bus(),
                means.capacity(),
                means.nanos());
        this.rounds = new Rounds(ledger, courier, identity.deadLetterTopic(), means.nanos(), this::wake);
        this.releasedNanos = means.nanos().getAsLong();
    }

    /** The first offset of which some copy may not be stored. */
    public static long floorOf(RelayState state) {
        return state.getBacklogsList().stream()
                .mapToLong(TargetBacklog::getStart)
                .min()
                .orElse(state.getHead());
    }

    public void wake() {
        news.release();
    }

    /** Works until told to stop, which takes a {@link #wake}. After a failure the relay must be made anew. */
    public void run(BooleanSupplier stopped) throws InterruptedException {
        while (!stopped.getAsBoolean()) {
            if (step()) {
                awaitAnswers();
            } else if (!awaitNews(unrecorded ? RECORD_DELAY_NANOS : nanosUntilChore())) {
                record();
            }
        }
    }

    private boolean awaitNews(long nanos) throws InterruptedException {
        boolean woken = news.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        news.drainPermits();
        return woken;
    }

    /** Waiting lets the topics share the next step's read. It ends when no answer has come for a while. */
    private void awaitAnswers() throws InterruptedException {
        long lastNanos = means.nanos().getAsLong();
        while (rounds.anyAwaited()) {
            long left = lastNanos + Pace.PATIENCE_NANOS - means.nanos().getAsLong();
            awaitNews(left);
            if (rounds.collect() > 0) {
                unrecorded = true;
                lastNanos = means.nanos().getAsLong();
            } else if (left <= 0) {
                rounds.stopWaiting();
            }
        }
    }

    private long nanosUntilChore() {
        return Math.min(rounds.nanosUntilDue(), recorded.equals(released) ? Long.MAX_VALUE : RELEASE_INTERVAL_NANOS);
    }

    /** New input and backlogs take turns. Returns whether there was either. */
    boolean step() {
        unrecorded |= rounds.collect() > 0;
        releaseIfDue();
        List<Backlog> due = rounds.due();
        if (tap.hasNews(ledger.head()) && (headsTurn || due.isEmpty())) {
            headsTurn = false;
            inStep(this::advance);
        } else if (!due.isEmpty()) {
            headsTurn = true;
            inStep(() -> catchUp(due));
        } else {
            return false;
        }
        return true;
    }

    private void inStep(Runnable work) {
        means.capacity().runInStep(workspace, work);
    }

    private void advance() {
        long start = ledger.head();
        Records input = tap.read(start, start, Long.MAX_VALUE);
        derivation.prepare(start);
        Copies copies = new Copies();
        long end = derivation.derive(input, start, true, copies);
        ledger.advance(end, copies.topics());
        dispatch(rounds.due(), start, end, input, copies);
    }

    private void catchUp(List<Backlog> due) {
        Backlog first = due.getFirst();
        long start = first.start();
        long atLeast = first.round() == null ? start + 1 : first.round().getEnd();
        long limit = due.stream().mapToLong(Backlog::end).max().orElseThrow();
        Records input = tap.read(start, atLeast, limit);
        Copies copies = new Copies();
        dispatch(due, start, derivation.derive(input, atLeast, false, copies), input, copies);
    }

    /** Serves those of the backlogs that the range suits. */
    private void dispatch(List<Backlog> due, long start, long end, Records input, Copies copies) {
        List<Backlog> served = new ArrayList<>();
        for (Backlog backlog : due) {
            SentRound round = backlog.round();
            if (backlog.start() >= start
                    && backlog.start() < end
                    && (round == null ? rounds.open(backlog, input, copies, end) : round.getEnd() <= end)) {
                served.add(backlog);
            }
        }
        record();
        served.forEach(backlog -> rounds.send(backlog, input, copies));
    }

    void record() {
        RelayState state = ledger.snapshot(derivation.notes());
        if (!state.equals(recorded)) {
            means.record().accept(state);
            recorded = state;
        }
        unrecorded = false;
    }

    private void releaseIfDue() {
        if (!recorded.equals(released)
                && recorded.getEpoch() == ledger.epoch()
                && means.nanos().getAsLong() - releasedNanos >= RELEASE_INTERVAL_NANOS) {
            long floor = floorOf(recorded);
            if (released == null || floor != floorOf(released)) {
                Futures.await(means.bus().release(floor));
            }
            derivation.release(floor);
            released = recorded;
            releasedNanos = means.nanos().getAsLong();
        }
    }
}
