package io.cellbus.client;

import org.jspecify.annotations.Nullable;

/** Hears of acknowledgements once the cell has made them durable. One thread calls it, never the event loop. */
@FunctionalInterface
public interface AckListener {
    /** The offsets from {@code start} up to, but without, {@code end}. The topic is as in {@link Received}. */
    void confirmed(@Nullable String topic, int partition, long start, long end);
}
