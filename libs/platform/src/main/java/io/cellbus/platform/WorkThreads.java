package io.cellbus.platform;

import io.cellbus.api.Limits;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Threads that keep long computations off the event loops. The caller bounds what waits for them. */
public final class WorkThreads implements Executor {
    /** The schema libraries recurse several frames for each level of a payload. */
    private static final long STACK_BYTES = 32L * Limits.MIB;

    private final ThreadPoolExecutor threads;

    public WorkThreads(String name, int count) {
        threads = new ThreadPoolExecutor(
                count,
                count,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform()
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .name("cellbus-" + name + "-", 0)
                        .factory());
        threads.allowCoreThreadTimeOut(true);
    }

    @Override
    public void execute(Runnable work) {
        threads.execute(work);
    }

    /** Answers on the caller's context. */
    public <T> Future<T> run(Supplier<T> work) {
        return run(this, work);
    }

    /** For an executor that stands in front of such threads. */
    public static <T> Future<T> run(Executor executor, Supplier<T> work) {
        Promise<T> result = Promise.promise();
        Future<T> answer = Futures.here(result.future());
        executor.execute(() -> {
            try {
                result.complete(work.get());
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
                result.fail(e);
            }
        });
        return answer;
    }
}
