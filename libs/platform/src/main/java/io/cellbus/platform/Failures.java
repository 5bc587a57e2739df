package io.cellbus.platform;

import com.google.common.base.Throwables;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.cellbus.fluxdb.sql.Database;
import io.vertx.core.Future;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Turns any failure into the error that a caller sees. */
public final class Failures {
    private static final Logger LOG = Logger.getLogger(Failures.class);

    private Failures() {}

    /** Anything but a CellbusException is a bug: it is logged here, and the caller learns no more than that. */
    public static CellbusException explain(Throwable failure) {
        if (failure instanceof CellbusException known) {
            return known;
        }
        LOG.error("Unexpected failure", failure);
        return Reason.INTERNAL
                .because("The server failed unexpectedly; its log has the cause.", failure)
                .withStored(Stored.UNKNOWN);
    }

    public static CellbusException ofRead(Throwable failure) {
        return failure instanceof CellbusException known
                ? known
                : Reason.UNAVAILABLE.because(
                        "The database failed (" + rootMessage(failure) + "). Try again shortly.", failure);
    }

    public static CellbusException ofWrite(Throwable failure) {
        return failure instanceof CellbusException || Database.rolledBack(Throwables.getRootCause(failure))
                ? ofRead(failure)
                : ofRead(failure).withStored(Stored.UNKNOWN);
    }

    /** For the steps that follow a write: if one fails, the caller must not think that nothing was stored. */
    public static <T> Future<T> afterSaving(Future<T> rest) {
        return rest.recover(failure -> Future.failedFuture(explain(failure).withStored(Stored.UNKNOWN)));
    }

    /** Whether a call to another server of the cell failed in a way that a user would take for their own fault. */
    public static boolean isOfTheLink(CellbusException failure) {
        return failure.reason() == Reason.UNAUTHENTICATED
                || failure.reason() == Reason.CLOSED
                || failure.reason() == Reason.DEADLINE_EXCEEDED;
    }

    public static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    }

    /** Empty in place of NOT_FOUND. */
    public static <T> Future<Optional<T>> ignoringMissing(Future<T> call) {
        return call.map(Optional::of)
                .recover(failure -> CellbusException.is(failure, Reason.NOT_FOUND)
                        ? Future.succeededFuture(Optional.empty())
                        : Future.failedFuture(failure));
    }
}
