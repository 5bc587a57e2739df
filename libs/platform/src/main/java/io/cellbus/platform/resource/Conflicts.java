package io.cellbus.platform.resource;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.fluxdb.sql.Database;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** For changes that check first, and whose transaction raises if what they checked has changed since. */
public final class Conflicts {
    private static final int MAX_ATTEMPTS = 20;

    /** Stands as the cause of a conflict that the database did not raise. */
    private static final class Overtaken extends RuntimeException {}

    private Conflicts() {}

    /** Runs the change again, with its checks, if another got in between. */
    public static <T> T retrying(Supplier<T> change) {
        for (int attempt = 1; ; attempt++) {
            try {
                return change.get();
            } catch (CellbusException e) {
                if (!(e.getCause() instanceof Overtaken || Database.isConflict(e)) || attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Raises a conflict unless a resource is as the change saw it, which may be absent. */
    public static void requireStill(Optional<? extends Resource<?>> current, @Nullable Resource<?> seen) {
        if (!current.map(Resource::etag).equals(Optional.ofNullable(seen).map(Resource::etag))) {
            throw Reason.UNAVAILABLE.because("Other calls keep changing it. Try again.", new Overtaken());
        }
    }
}
