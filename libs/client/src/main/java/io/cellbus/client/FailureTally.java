package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.v1.Stored;
import org.jspecify.annotations.Nullable;

/** The messages that failed since the last flush. Guarded by the publisher's lock. */
final class FailureTally {
    private long messages;
    private @Nullable CellbusException first;
    private boolean maybeStored;

    void add(int count, CellbusException failure) {
        if (count > 0) {
            messages += count;
            first = first == null ? failure : first;
            maybeStored |= failure.stored() != Stored.NO;
        }
    }

    void throwIfAny() {
        if (first != null) {
            CellbusException failure = first.withStored(maybeStored ? Stored.UNKNOWN : Stored.NO);
            throw messages == 1 ? failure : failure.at(messages + " messages failed; the first");
        }
    }

    /** Flushes that overlap each report what failed while they waited. */
    FailureTally copy() {
        FailureTally copy = new FailureTally();
        copy.messages = messages;
        copy.first = first;
        copy.maybeStored = maybeStored;
        return copy;
    }
}
