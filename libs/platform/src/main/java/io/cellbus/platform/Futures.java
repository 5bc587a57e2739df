package io.cellbus.platform;

import com.google.common.collect.Iterators;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** The few things that Vert.x futures lack. */
public final class Futures {
    private Futures() {}

    /** A future whose listeners run on the calling context, wherever the given one completes. */
    public static <T> Future<T> here(Future<T> future) {
        Context context = Vertx.currentContext();
        if (future.isComplete() || context == null) {
            return future.succeeded() ? Future.succeededFuture(future.result()) : future;
        }
        Promise<T> promise = Promise.promise();
        future.onComplete(result -> context.runOnContext(now -> promise.handle(result)));
        return promise.future();
    }

    /** Turns what the action throws into a failed future. */
    public static <T> Future<T> attempt(Supplier<Future<T>> action) {
        try {
            return action.get();
        } catch (RuntimeException e) {
            return Future.failedFuture(e);
        }
    }

    public static <T> Future<List<T>> all(List<Future<T>> futures) {
        return Future.all(futures).map(all -> all.list());
    }

    /** Works on up to {@code size} items at a time, and stops after a lot in which one fails. */
    public static <T> Future<Void> inLots(Iterable<T> items, int size, Function<T, Future<?>> work) {
        Iterator<List<T>> lots = Iterators.partition(items.iterator(), size);
        return repeatWhile(
                lots::hasNext,
                () -> Future.join(lots.next().stream()
                        .map(item -> work.apply(item).mapEmpty())
                        .toList()));
    }

    /** Runs a step, one at a time, for as long as the condition holds and none fails. The stack does not grow. */
    public static Future<Void> repeatWhile(BooleanSupplier condition, Supplier<Future<?>> step) {
        Promise<Void> done = Promise.promise();
        repeat(condition, step, done);
        return done.future();
    }

    private static void repeat(BooleanSupplier condition, Supplier<Future<?>> step, Promise<Void> done) {
        while (condition.getAsBoolean()) {
            Future<?> stepped = attempt(() -> step.get().mapEmpty());
            if (!stepped.succeeded()) {
                stepped.onComplete(result -> repeat(condition, step, done), done::fail);
                return;
            }
        }
        done.complete();
    }

    /** Blocks, so it is not for an event loop. */
    public static <T> T await(Future<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Runs work on a context. The result's listeners may run there too. */
    public static <T> Future<T> on(Context context, Supplier<Future<T>> work) {
        Promise<T> result = Promise.promise();
        context.runOnContext(now -> attempt(work).onComplete(result));
        return result.future();
    }

    /** Runs work that may {@link #await}, on a virtual thread of its own. */
    public static <T> Future<T> blocking(Supplier<T> work) {
        return Future.fromCompletionStage(CompletableFuture.supplyAsync(work, Thread::startVirtualThread))
                .recover(failure -> Future.failedFuture(
                        failure instanceof CompletionException ? Objects.requireNonNull(failure.getCause()) : failure));
    }
}
