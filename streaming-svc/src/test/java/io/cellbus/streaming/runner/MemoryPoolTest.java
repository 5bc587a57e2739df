package io.cellbus.streaming.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    private final MemoryPool pool = new MemoryPool(1000);

    @Test
    void theLargestGivesWayWhoeverAsks() {
        AtomicBoolean woken = new AtomicBoolean();
        MemoryPool.Tenant large = pool.admit(() -> woken.set(true));
        MemoryPool.Tenant small = pool.admit(() -> {});
        large.resize(900);
        small.resize(100);
        assertThatThrownBy(() -> large.resize(901)).isInstanceOf(MemoryPool.Crowded.class);
        assertThat(woken).isFalse();

        small.resize(200);
        assertThat(woken).isTrue();
        assertThatThrownBy(large::check).isInstanceOf(MemoryPool.Crowded.class);
        large.close();
        small.resize(1000);
        small.close();
        assertThat(pool.used()).isZero();
    }

    @Test
    void whatHasYetToBeFreedIsNotLentTwice() {
        MemoryPool.Tenant large = pool.admit(() -> {});
        MemoryPool.Tenant small = pool.admit(() -> {});
        large.resize(1000);
        small.resize(250);
        assertThatThrownBy(() -> small.resize(251)).isInstanceOf(MemoryPool.Crowded.class);
        large.close();
        small.resize(251);
        assertThat(pool.used()).isEqualTo(251);
    }
}
