package io.cellbus.engine.window;

/** The instants at which windows start. */
sealed interface Ticks permits ClockTicks, ElapsedTicks {
    long atOrBefore(long time);

    long after(long time);

    /** The end of a window of this size that starts at a tick. A later tick never gives an earlier end. */
    long end(long tick, long size);
}
