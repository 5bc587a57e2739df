package io.cellbus.cell.cli;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import java.util.Optional;
import java.util.function.Supplier;

/** For calls whose resource may be missing. */
public final class Lookup {
    private Lookup() {}

    public static <T> Optional<T> ifFound(Supplier<T> get) {
        try {
            return Optional.of(get.get());
        } catch (CellbusException e) {
            if (e.reason() == Reason.NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
