package io.cellbus.client;

import io.cellbus.api.CellbusException;

/** Awaits the outcome of the messages of one publish call. Each index gets exactly one. */
interface Waiter {
    void stored(int index, int partition, long offset, boolean duplicate);

    void failed(int index, CellbusException failure);

    /** Whether a failure is thrown straight at the caller, so that flush need not repeat it. */
    default boolean watched() {
        return false;
    }
}
