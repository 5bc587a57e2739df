package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting, for the calls that block. */
final class Blocking {
    private Blocking() {}

    /** The event loop would wait for work that only it can do. */
    static void refuseOnEventLoop(String call) {
        if (Context.isOnEventLoopThread()) {
            throw new IllegalStateException(call + " blocks, so it cannot run on an event loop, as the callbacks of"
                    + " Cellbus futures do. Use an ...Async callback or another thread.");
        }
    }

    static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw asFailure(e.getCause() == null ? e : e.getCause());
        }
    }

    /** Whether the future ended, in any way, within the time. */
    static boolean ended(Future<?> future, Duration wait) {
        try {
            future.get(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException e) {
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    static CellbusException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return Reason.CLOSED
                .because("The thread was interrupted while it waited.", cause)
                .withStored(Stored.UNKNOWN);
    }

    static CellbusException asFailure(Throwable failure) {
        return failure instanceof CellbusException known
                ? known
                : Reason.INTERNAL.because(failure.toString(), failure).withStored(Stored.UNKNOWN);
    }
}
