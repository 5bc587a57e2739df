package io.cellbus.platform.rpc;

import static io.cellbus.api.Limits.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(8 * MIB);

    @Test
    void smallRequestsPassWhileBulkIsRefused() {
        assertThat(budget.tryReserve(7 * MIB)).isTrue();

        assertThat(budget.tryReserve(2 * MIB)).isFalse();
        for (int i = 0; i < 40; i++) {
            assertThat(budget.tryReserve(60_000)).isTrue();
        }
    }

    @Test
    void moreThanTheWholeBudgetPassesAloneAndIsGivenBack() {
        assertThat(budget.tryReserve(100 * MIB)).isTrue();
        assertThat(budget.tryReserve(100 * MIB)).isFalse();

        budget.release(100 * MIB);
        assertThat(budget.reservedBytes()).isZero();
    }
}
