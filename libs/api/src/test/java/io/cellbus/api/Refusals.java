package io.cellbus.api;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;

public final class Refusals {
    private Refusals() {}

    public static ThrowableAssertAlternative<CellbusException> assertRefused(Reason reason, ThrowingCallable call) {
        return assertThatExceptionOfType(CellbusException.class)
                .isThrownBy(call)
                .matches(refusal -> refusal.reason() == reason, "has the reason " + reason);
    }
}
