package io.cellbus.client;

import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.client.Lease.Ruling;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a consumer holds, and the rules for which one a thread takes next and what the cell is told.
 * Each message ends in exactly one ACK, NACK or RELEASE. It does no I/O, and is guarded by the inbox's lock.
 */
final class Holdings {
    /** With the next, it keeps a Settle call far below the cell's limits, however scattered the verdicts are. */
    static final int RANGES_PER_CALL = 10_000;

    /** Each nack carries its own text. */
    private static final int NACKS_PER_CALL = 256;

    /** One handler thread's place. */
    static final class Claim {
        private @Nullable Parcel parcel;
        private @Nullable Received message;
        private int index;

        Received message() {
            return Objects.requireNonNull(message);
        }
    }

    private final ConsumerOptions options;
    private final LongSupplier nanoClock;
    private final Queue<Parcel> held = new ArrayDeque<>();
    private final Queue<Parcel> waiting = new ArrayDeque<>();
    private final Queue<Lease> withUnsent = new ArrayDeque<>();
    private final Queue<Ruling> nacks = new ArrayDeque<>();
    private int running;
    private long acked;
    private long unconfirmed;
    private boolean hung;

    Holdings(ConsumerOptions options, LongSupplier nanoClock) {
        this.options = options;
        this.nanoClock = nanoClock;
    }

    void add(Parcel parcel) {
        parcel.takeCredits();
        held.add(parcel);
        waiting.add(parcel);
    }

    int running() {
        return running;
    }

    /** Messages that have a verdict which the cell has not confirmed. */
    long unconfirmed() {
        return unconfirmed;
    }

    /** Whether maxHold passed with every thread busy, and none has returned since. More messages would only wait. */
    boolean hung() {
        return hung;
    }

    boolean reachedStop() {
        return acked == options.stopAfter();
    }

    /** Moves the claim to its thread's next message, if there is one now. */
    boolean advance(Claim claim) {
        claim.message = null;
        while (acked + running < options.stopAfter()) {
            Parcel parcel = step(claim);
            if (parcel == null) {
                return false;
            }
            Received message = parcel.take(claim.index);
            if (message == null) {
                continue;
            }
            if (parcel.strandFailed(message) || parcel.leaseOf(claim.index).isLost(message.offset())) {
                parcel.failStrand(message);
                note(Verdict.RELEASE, parcel, claim.index, message);
            } else {
                claim.message = message;
                running++;
                return true;
            }
        }
        return false;
    }

    private @Nullable Parcel step(Claim claim) {
        claim.index = claim.parcel == null ? Parcel.NONE : claim.parcel.following(claim.index);
        while (claim.index == Parcel.NONE) {
            claim.parcel = waiting.peek();
            if (claim.parcel == null) {
                return null;
            }
            if (!claim.parcel.started()) {
                claim.parcel.start(nanoClock.getAsLong());
            }
            claim.index = claim.parcel.nextFree();
            if (claim.index == Parcel.NONE) {
                waiting.remove();
            }
        }
        return claim.parcel;
    }

    void ack(Claim claim) {
        running--;
        hung = false;
        acked++;
        note(Verdict.ACK, Objects.requireNonNull(claim.parcel), claim.index, claim.message());
    }

    /** {@code why} holds the error and the delay. */
    void nack(Claim claim, Settlement.Builder why) {
        running--;
        hung = false;
        Parcel parcel = Objects.requireNonNull(claim.parcel);
        parcel.failStrand(claim.message());
        nacks.add(parcel.leaseOf(claim.index).nack(claim.message().offset(), why));
        finish(parcel);
    }

    private void note(Verdict verdict, Parcel parcel, int index, Received message) {
        Lease lease = parcel.leaseOf(index);
        if (lease.note(verdict, message.offset())) {
            withUnsent.add(lease);
        }
        finish(parcel);
    }

    private void finish(Parcel parcel) {
        unconfirmed++;
        if (parcel.finishOne()) {
            parcel.reportPace(nanoClock.getAsLong());
        }
    }

    /** Hands back all that no handler has begun. */
    void releaseUntried() {
        held.forEach(this::releaseUntried);
    }

    private void releaseUntried(Parcel parcel) {
        waiting.remove(parcel);
        for (int index = 0; index < parcel.count(); index++) {
            Received message = parcel.take(index);
            if (message != null) {
                note(Verdict.RELEASE, parcel, index, message);
            }
        }
    }

    boolean hasUnsent() {
        return !withUnsent.isEmpty() || !nacks.isEmpty();
    }

    List<Ruling> takeUnsent() {
        List<Ruling> rulings = new ArrayList<>();
        while (!nacks.isEmpty() && rulings.size() < NACKS_PER_CALL) {
            rulings.add(nacks.remove());
        }
        int ranges = 0;
        while (!withUnsent.isEmpty() && ranges < RANGES_PER_CALL) {
            for (Ruling ruling : withUnsent.remove().takeUnsent()) {
                ranges += ruling.settlement().getRangesCount();
                rulings.add(ruling);
            }
        }
        return rulings;
    }

    void confirmed(List<Ruling> rulings) {
        for (Ruling ruling : rulings) {
            unconfirmed -= ruling.lease().settled(ruling.settlement().getRangesList());
        }
        held.removeIf(Parcel::settled);
    }

    /** Extends what has been held for {@code age}. Past maxHold it extends nothing, and hands back the untried. */
    List<Ruling> extensions(Duration age) {
        List<Ruling> rulings = new ArrayList<>();
        long now = nanoClock.getAsLong();
        for (Parcel parcel : held) {
            long heldNanos = now - parcel.arrivalNanos();
            if (heldNanos > options.maxHold().toNanos()) {
                releaseUntried(parcel);
                hung = running == options.concurrency();
            } else if (heldNanos >= age.toNanos()) {
                parcel.leases().forEach(lease -> lease.addExtension(rulings));
            }
        }
        return rulings;
    }
}
