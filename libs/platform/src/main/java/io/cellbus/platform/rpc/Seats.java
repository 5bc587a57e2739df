package io.cellbus.platform.rpc;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import java.util.function.Supplier;

/** Bounds how many calls of a kind are under way, and leaves room for the other workspaces. Thread-safe. */
public final class Seats {
    private final String what;
    private final int inAll;
    private final int perWorkspace;
    private final Multiset<String> taken = HashMultiset.create();

    /** {@code what} names the calls, in the plural. */
    public Seats(String what, int inAll, int perWorkspace) {
        this.what = what;
        this.inAll = inAll;
        this.perWorkspace = perWorkspace;
    }

    /** Holds a seat until the work ends. Fails with OVERLOADED if none is free. */
    public <T> Future<T> during(String workspace, Supplier<Future<T>> work) {
        return Futures.attempt(() -> {
            take(workspace);
            return Futures.attempt(work).andThen(done -> leave(workspace));
        });
    }

    private synchronized void take(String workspace) {
        if (taken.count(workspace) >= perWorkspace) {
            throw full("The workspace", perWorkspace);
        }
        if (taken.size() >= inAll) {
            throw full("The server", inAll);
        }
        taken.add(workspace);
    }

    private synchronized void leave(String workspace) {
        taken.remove(workspace);
    }

    private CellbusException full(String who, int limit) {
        return Reason.OVERLOADED.because(
                who + " has " + limit + " " + what + " under way, which is the limit. Try again when one has ended.");
    }
}
