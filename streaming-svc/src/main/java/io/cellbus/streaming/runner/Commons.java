package io.cellbus.streaming.runner;

import io.cellbus.platform.WorkThreads;
import io.cellbus.platform.relay.Capacity;
import io.cellbus.streaming.input.Room;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The threads and the memory that all of a process's queries share. It outlives sessions. */
public final class Commons {

    /** How many steps that cannot be broken off may wait while others have their turns. */
    private static final int LONG_STEPS = 16;

    final MemoryPool pool;
    final Capacity capacity;
    final Room input;

    /** Apart from that of saved queries, which no caller can then hold up. */
    final Room transientInput;

    final Room output;
    final @Nullable Executor helpers;
    final LongSupplier nanos;
    final Counter read;
    final Counter written;
    final Counter stops;

    Commons(
            long heapBytes,
            IntFunction<Executor> newThreads,
            @Nullable Executor helpers,
            LongSupplier nanos,
            MeterRegistry metrics) {
        this.pool = new MemoryPool(heapBytes / 8 * 3);
        this.capacity = new Capacity(heapBytes, LONG_STEPS, newThreads);
        this.input = new Room(heapBytes / 32);
        this.transientInput = new Room(heapBytes / 32);
        this.output = new Room(heapBytes / 16);
        this.helpers = helpers;
        this.nanos = nanos;
        this.read = metrics.counter("cellbus.query.read");
        this.written = metrics.counter("cellbus.query.written");
        this.stops = metrics.counter("cellbus.query.failures");
        Gauge.builder("cellbus.query.state.bytes", pool, MemoryPool::used).register(metrics);
    }

    public static Commons ofThisProcess(MeterRegistry metrics) {
        int others = Runtime.getRuntime().availableProcessors() - 1;
        return new Commons(
                Runtime.getRuntime().maxMemory(),
                count -> new WorkThreads("query", count),
                others == 0 ? null : new WorkThreads("decode", others),
                System::nanoTime,
                metrics);
    }
}
