package io.cellbus.api;

import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import java.util.Locale;

/** The one exception of the API, on both sides of the wire. */
public final class CellbusException extends RuntimeException {
    private final Problem problem;

    /** A failure that stored nothing. */
    public CellbusException(Reason reason, String detail) {
        this(Problem.newBuilder()
                .setType("urn:cellbus:problem:" + reason)
                .setTitle(reason.name().charAt(0)
                        + reason.name().substring(1).replace('_', ' ').toLowerCase(Locale.ROOT))
                .setStatus(reason.httpStatus())
                .setReason(reason.name())
                .setDetail(detail)
                .setStored(Stored.NO)
                .build());
    }

    public CellbusException(Problem problem) {
        super(problem.getDetail());
        this.problem = problem;
    }

    public static boolean is(Throwable failure, Reason reason) {
        return failure instanceof CellbusException known && known.reason() == reason;
    }

    public Reason reason() {
        return Reason.named(problem.getReason());
    }

    /** For a write: whether it took effect. */
    public Stored stored() {
        return problem.getStored();
    }

    public Problem problem() {
        return problem;
    }

    public CellbusException withStored(Stored stored) {
        return derived(problem.toBuilder().setStored(stored));
    }

    /** The same failure, its detail led by the place in the input that caused it. */
    public CellbusException at(String place) {
        return derived(problem.toBuilder().setDetail(place + ": " + problem.getDetail()));
    }

    private CellbusException derived(Problem.Builder changed) {
        CellbusException copy = new CellbusException(changed.build());
        copy.initCause(getCause());
        return copy;
    }
}
