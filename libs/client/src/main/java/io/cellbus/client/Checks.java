package io.cellbus.client;

import io.cellbus.api.Reason;

/** Checks of what callers pass in. */
final class Checks {
    private Checks() {}

    static <T extends Comparable<T>> void within(String name, T value, T least, T most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
            throw Reason.INVALID_ARGUMENT.because(
                    name + " is " + value + "; it must be from " + least + " to " + most + ".");
        }
    }
}
