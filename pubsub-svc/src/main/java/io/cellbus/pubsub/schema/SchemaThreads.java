package io.cellbus.pubsub.schema;

import io.cellbus.api.Limits;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Threads for compiling and checking, which keep that work off the event loops. The requests' budget bounds the queue. */
final class SchemaThreads {
    /** The libraries recurse several frames for each level of a payload. */
    private static final long STACK_BYTES = 32L * Limits.MIB;

    private final ThreadPoolExecutor threads;

    SchemaThreads(String name, int count) {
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

    /** Answers on the caller's context. */
    <T> Future<T> run(Supplier<T> work) {
        Promise<T> result = Promise.promise();
        Future<T> answer = Futures.here(result.future());
        threads.execute(() -> {
            try {
                result.complete(work.get());
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
                result.fail(e);
            }
        });
        return answer;
    }
}
