package io.cellbus.pubsub.dead;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.core.Future;
import java.util.Optional;

/** Reads dead letters back from their topics. For the session's context only. */
public record Copies(StoredLog stored) {
    private static final int READ_AHEAD_BYTES = 256 * Limits.KIB;

    /** Nothing comes for a copy that has been removed. */
    public Future<Optional<Copy>> of(DeadLetter letter) {
        long offset = letter.copyOffset();
        return stored.readAt(letter.copyPartition(), offset, READ_AHEAD_BYTES, offset)
                .map(batch -> batch.messageAt(offset).map(message -> new Copy(message, batch.timeMillis())))
                .recover(failure -> CellbusException.is(failure, Reason.NOT_FOUND)
                        ? Future.succeededFuture(Optional.empty())
                        : Future.failedFuture(failure));
    }
}
