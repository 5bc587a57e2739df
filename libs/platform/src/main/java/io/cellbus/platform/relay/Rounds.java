package io.cellbus.platform.relay;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;

/** Plans and sends each backlog's rounds, one at a time, and books their answers. For the relay's thread. */
final class Rounds {
    private record Answered(Backlog backlog, Answers answers) {}

    private final Ledger ledger;
    private final Courier courier;
    private final String deadLetterTopic;
    private final LongSupplier nanos;
    private final Runnable wake;
    private final Map<Backlog, Pace> paces = new HashMap<>();

    /** Of the topics that have several. A wrong guess costs one round. */
    private final Map<String, Integer> partitions = new HashMap<>();

    private final Queue<Answered> answered = new ConcurrentLinkedQueue<>();

    Rounds(Ledger ledger, Courier courier, String deadLetterTopic, LongSupplier nanos, Runnable wake) {
        this.ledger = ledger;
        this.courier = courier;
        this.deadLetterTopic = deadLetterTopic;
        this.nanos = nanos;
        this.wake = wake;
    }

    /** The backlogs that may have a round now, the one that has waited longest first. */
    List<Backlog> due() {
        long now = nanos.getAsLong();
        return ledger.backlogs().stream()
                .filter(backlog -> paceOf(backlog, now).nanosUntilDue(now) <= 0)
                .sorted(Comparator.comparingLong(backlog -> paceOf(backlog, now).nanosUntilDue(now)))
                .toList();
    }

    long nanosUntilDue() {
        long now = nanos.getAsLong();
        return ledger.backlogs().stream()
                .mapToLong(backlog -> paceOf(backlog, now).nanosUntilDue(now))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private Pace paceOf(Backlog backlog, long now) {
        return paces.computeIfAbsent(backlog, first -> new Pace(now));
    }

    /** Opens a round for the copies before the offset, unless the first of them is held. Returns whether it did. */
    boolean open(Backlog backlog, Records input, Copies copies, long offset) {
        for (Copies.Obstacle refusal : copies.refusedFor(backlog.topic)) {
            long refused = input.offset(refusal.row());
            if (backlog.owes(refused)) {
                backlog.refuse(refused, refused + 1, refusal.error());
            }
        }
        Optional<Copies.Obstacle> hold = copies.heldFor(backlog.topic).stream()
                .filter(held -> backlog.owes(input.offset(held.row())))
                .findFirst();
        long limit = Math.min(offset, backlog.end());
        if (hold.isPresent() && input.offset(hold.get().row()) <= backlog.start()) {
            backlog.setLastError(hold.get().error());
            long now = nanos.getAsLong();
            paceOf(backlog, now).failed(now);
            return false;
        } else if (hold.isPresent()) {
            limit = Math.min(limit, input.offset(hold.get().row()));
        }
        String topic = backlog.hasRefusedBefore(limit) ? deadLetterTopic : backlog.topic;
        backlog.openRound(
                ledger.nextSequence(), partitions.getOrDefault(topic, 1), limit, input, copies.to(backlog.topic));
        return true;
    }

    /** The round must be on record. */
    void send(Backlog backlog, Records input, Copies copies) {
        paceOf(backlog, nanos.getAsLong()).sent();
        courier.send(backlog, ledger.epoch(), input, copies.to(backlog.topic)).onSuccess(answers -> {
            answered.add(new Answered(backlog, answers));
            wake.run();
        });
    }

    /** Books the answers that have come, and returns how many. */
    int collect() {
        int count = 0;
        long now = nanos.getAsLong();
        for (Answered next = answered.poll(); next != null; next = answered.poll(), count++) {
            book(next.backlog(), next.answers(), now);
        }
        return count;
    }

    private void book(Backlog backlog, Answers answers, long now) {
        boolean deadLetters = Objects.requireNonNull(backlog.round()).getDeadLetters();
        Optional<CellbusException> setback = answers.setback(deadLetters || backlog.topic.equals(deadLetterTopic));
        if (setback.isPresent()) {
            if (answers.failures().anyMatch(failure -> failure.stored() != Stored.NO)) {
                // That append may still be on its way, and must not be stored after its repeat was refused.
                ledger.raiseEpoch();
            }
            backlog.setLastError((deadLetters ? "Its dead letters cannot be stored: " : "")
                    + setback.get().getMessage());
            paceOf(backlog, now).failed(now);
            return;
        }
        answers.failures()
                .filter(failure -> failure.reason() == Reason.PARTITIONS_CHANGED)
                .forEach(failure -> partitions.put(
                        deadLetters ? deadLetterTopic : backlog.topic,
                        failure.problem().getPartitions()));
        ledger.conclude(backlog, answers);
        paceOf(backlog, now).answered(answers.nanos(), now);
        if (backlog.isDone()) {
            paces.remove(backlog);
        }
    }

    /** Whether a topic that is usually quick has yet to answer. */
    boolean anyAwaited() {
        return paces.values().stream().anyMatch(Pace::isAwaited);
    }

    void stopWaiting() {
        paces.values().forEach(Pace::stopWaiting);
    }
}
