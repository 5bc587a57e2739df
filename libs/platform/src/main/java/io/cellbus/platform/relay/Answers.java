package io.cellbus.platform.relay;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Stored;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a topic's partitions said to a round. */
record Answers(List<Answer> answers, long nanos) {
    /** These say that the batch is not stored, and that it would meet the same again. */
    private static final Set<Reason> LASTING =
            EnumSet.of(Reason.NOT_FOUND, Reason.SCHEMA_VIOLATION, Reason.INVALID_ARGUMENT, Reason.TOO_LARGE);

    /** With no failure, the copies of these offsets are stored. */
    @SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
    record Answer(long[] offsets, @Nullable CellbusException failure) {}

    /**
     * A failure after which the round must be repeated as it is.
     *
     * @param deadLetters they have nowhere else to go, so no refusal of them is final
     */
    Optional<CellbusException> setback(boolean deadLetters) {
        return failures()
                .filter(failure -> failure.stored() != Stored.NO
                        || (failure.reason() != Reason.PARTITIONS_CHANGED
                                && (deadLetters || !LASTING.contains(failure.reason()))))
                .findFirst();
    }

    Stream<CellbusException> failures() {
        return answers.stream().map(Answer::failure).filter(Objects::nonNull);
    }

    /** For a round with no setback: ends it, and returns how many copies it stored. */
    int applyTo(Backlog backlog) {
        int stored = 0;
        boolean whole = failures().findAny().isEmpty();
        for (Answer answer : answers) {
            if (answer.failure() == null) {
                stored += answer.offsets().length;
                if (!whole) {
                    Arrays.stream(answer.offsets()).forEach(offset -> backlog.settle(offset, offset + 1));
                }
            }
        }
        if (whole) {
            backlog.completeRound();
            return stored;
        }
        for (Answer answer : answers) {
            if (answer.failure() != null && answer.failure().reason() != Reason.PARTITIONS_CHANGED) {
                refuse(answer.offsets(), answer.failure(), backlog);
            }
        }
        backlog.abandonRound();
        return stored;
    }

    /** If the topic names the messages at fault, the others get another round. */
    private void refuse(long[] offsets, CellbusException failure, Backlog backlog) {
        List<Outcome> outcomes = failure.problem().getResultsList();
        String error = failure.reason() + ": " + failure.getMessage();
        if (outcomes.stream().anyMatch(Outcome::hasViolation)) {
            for (int i = 0; i < offsets.length; i++) {
                if (outcomes.get(i).hasViolation()) {
                    backlog.refuse(
                            offsets[i],
                            offsets[i] + 1,
                            failure.reason() + ": " + outcomes.get(i).getViolation());
                }
            }
        } else if (answers.size() == 1) {
            backlog.refuseBefore(offsets[offsets.length - 1] + 1, error);
        } else {
            Arrays.stream(offsets).forEach(offset -> backlog.refuse(offset, offset + 1, error));
        }
    }
}
