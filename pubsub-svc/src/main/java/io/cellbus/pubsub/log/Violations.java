package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** The records of one batch that its topic refuses. A producer is told of them all, so that it can send the rest. */
public final class Violations {
    private static final int EXPLAINED_CHARS = 16 * Limits.KIB;
    /** A worker puts each reason in a dead letter. */
    private static final int EXPLAINED_CHARS_FOR_WORKER = 4 * Limits.MIB;

    private static final Outcome BLAMELESS =
            Outcome.newBuilder().setStored(Stored.NO).build();
    private static final Outcome UNEXPLAINED = BLAMELESS.toBuilder()
            .setViolation("The topic refuses it, like many before it.")
            .build();

    private final Batch batch;
    private Problem.@Nullable Builder problem;
    private int charsLeft;

    public Violations(Batch batch) {
        this.batch = batch;
        this.charsLeft = batch.producer().isWorker() ? EXPLAINED_CHARS_FOR_WORKER : EXPLAINED_CHARS;
    }

    public void add(int index, CellbusException violation) {
        add(index, violation.reason(), violation.problem().getDetail());
    }

    void add(int index, Reason reason, String detail) {
        if (problem == null) {
            CellbusException first = reason.because(detail).at("Record " + index + " of the batch");
            if (batch.producer().id() == 0) {
                throw first;
            }
            problem = first.problem().toBuilder().addAllResults(Collections.nCopies(batch.count(), BLAMELESS));
        }
        if (charsLeft <= 0) {
            problem.setResults(index, UNEXPLAINED);
            return;
        }
        String text = Texts.cut(detail, Limits.ERROR_CHARS);
        charsLeft -= text.length();
        problem.setResults(index, BLAMELESS.toBuilder().setViolation(text).build());
    }

    public void throwIfAny() {
        if (problem != null) {
            throw new CellbusException(problem.build());
        }
    }

    /** Whether the failure is one that names single messages. */
    public static boolean areNamedBy(CellbusException refusal) {
        return refusal.problem().getResultsCount() > 0;
    }

    /** One refusal that names the messages of two, of the same batch. */
    public static CellbusException both(CellbusException first, CellbusException second) {
        Problem.Builder both = first.problem().toBuilder();
        for (int i = 0; i < second.problem().getResultsCount(); i++) {
            if (!both.getResults(i).hasViolation()) {
                both.setResults(i, second.problem().getResults(i));
            }
        }
        return new CellbusException(both.build());
    }
}
