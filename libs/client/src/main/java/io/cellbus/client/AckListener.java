package io.cellbus.client;

/** Hears of acknowledgements once the cell has made them durable. One thread calls it, never the event loop. */
@FunctionalInterface
public interface AckListener {
    /** The offsets from {@code start} up to, but without, {@code end}. */
    void confirmed(int partition, long start, long end);
}
