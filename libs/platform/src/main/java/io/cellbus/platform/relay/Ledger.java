package io.cellbus.platform.relay;

import com.google.protobuf.ByteString;
import io.cellbus.api.stored.RelayState;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** All that a relay records: how far it has read, and what each topic is still owed. It does no I/O. */
final class Ledger {
    /** Holds all but the backlogs and the notes. */
    private final RelayState.Builder state;

    private final Map<String, Backlog> backlogs = new LinkedHashMap<>();

    /** A run takes a new epoch, which fences the appends of earlier ones. */
    Ledger(RelayState recorded, long incarnation) {
        this.state = recorded.toBuilder().clearBacklogs().clearLastError();
        raiseEpoch();
        if (recorded.getIncarnation() == incarnation) {
            recorded.getBacklogsList().forEach(stored -> backlogs.put(stored.getTopic(), Backlog.of(stored)));
        } else {
            state.setIncarnation(incarnation).setHead(0);
        }
    }

    RelayState snapshot(ByteString notes) {
        RelayState.Builder snapshot = state.clone().setNotes(notes);
        backlogs.values().forEach(backlog -> snapshot.addBacklogs(backlog.stored()));
        return snapshot.build();
    }

    long head() {
        return state.getHead();
    }

    /** The topics have copies among the messages from the head to the given end. */
    void advance(long end, Set<String> topics) {
        for (String topic : topics) {
            backlogs.computeIfAbsent(topic, name -> new Backlog(name, head())).extendTo(end);
        }
        state.setHead(end);
    }

    Collection<Backlog> backlogs() {
        return backlogs.values();
    }

    /** Ends the backlog's round, which met no setback. */
    void conclude(Backlog backlog, Answers answers) {
        boolean deadLetters = Objects.requireNonNull(backlog.round()).getDeadLetters();
        int stored = answers.applyTo(backlog);
        if (deadLetters) {
            state.setDeadLettered(state.getDeadLettered() + stored);
        } else {
            state.setDelivered(state.getDelivered() + stored);
        }
        backlog.setLastError("");
        if (backlog.isDone()) {
            backlogs.remove(backlog.topic);
        }
    }

    long nextSequence() {
        return state.setLastSequence(state.getLastSequence() + 1).getLastSequence();
    }

    int epoch() {
        return state.getEpoch();
    }

    void raiseEpoch() {
        state.setEpoch(state.getEpoch() + 1);
    }
}
