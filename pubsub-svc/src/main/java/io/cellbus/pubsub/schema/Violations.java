package io.cellbus.pubsub.schema;

import io.cellbus.api.CellbusException;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** The records of one batch that break its schema. A producer is told of them all, so that it can send the rest. */
final class Violations {
    private static final int MAX_EXPLAINED = 100;

    private static final Outcome BLAMELESS =
            Outcome.newBuilder().setStored(Stored.NO).build();
    private static final Outcome UNEXPLAINED = BLAMELESS.toBuilder()
            .setViolation("It breaks the schema, like many before it.")
            .build();

    private final Batch batch;
    private Problem.@Nullable Builder problem;
    private int explained;

    Violations(Batch batch) {
        this.batch = batch;
    }

    void add(int index, CellbusException violation) {
        if (problem == null) {
            CellbusException first = violation.at("Record " + index + " of the batch");
            if (batch.producer().id() == 0) {
                throw first;
            }
            problem = first.problem().toBuilder().addAllResults(Collections.nCopies(batch.count(), BLAMELESS));
        }
        problem.setResults(
                index,
                explained++ < MAX_EXPLAINED
                        ? BLAMELESS.toBuilder()
                                .setViolation(violation.problem().getDetail())
                                .build()
                        : UNEXPLAINED);
    }

    void throwIfAny() {
        if (problem != null) {
            throw new CellbusException(problem.build());
        }
    }
}
