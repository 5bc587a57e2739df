package io.cellbus.cell.backup;

import io.cellbus.cell.cli.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Works on a few objects at once, which hides an object store's latency. */
final class Parallel {
    private static final int AT_ONCE = 8;

    private Parallel() {}

    interface Work<T, R> {
        R apply(T item) throws IOException;
    }

    interface Sink<R> {
        void accept(R result) throws IOException;
    }

    /** The results reach the sink in order, on the calling thread. The first failure ends it all. */
    static <T, R> void run(Stream<T> items, Work<T, R> work, Sink<R> sink) throws IOException {
        Work<R, R> deliver = result -> {
            sink.accept(result);
            return result;
        };
        try {
            items.gather(Gatherers.mapConcurrent(AT_ONCE, item -> unchecked(work, item)))
                    .forEachOrdered(result -> unchecked(deliver, result));
        } catch (UncheckedIOException e) {
            throw new IOException(Failures.describe(e), e);
        }
    }

    private static <T, R> R unchecked(Work<T, R> work, T item) {
        try {
            return work.apply(item);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
