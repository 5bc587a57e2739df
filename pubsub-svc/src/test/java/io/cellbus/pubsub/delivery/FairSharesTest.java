package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class FairSharesTest {
    private final Queue<Runnable> threads = new ArrayDeque<>();
    private final List<String> ran = new ArrayList<>();
    private long nanos;
    private final FairShares turns = new FairShares(threads::add, () -> nanos);

    private void give(Executor executor, String name, int tasks, long nanosEach) {
        for (int i = 0; i < tasks; i++) {
            executor.execute(() -> {
                ran.add(name);
                nanos += nanosEach;
            });
        }
    }

    private void run(int tasks) {
        for (int i = 0; i < tasks; i++) {
            threads.remove().run();
        }
    }

    @Test
    void theTopicsOfAPatternTakeOneThreadBetweenThem() {
        for (int topic = 0; topic < 60; topic++) {
            give(turns.of("w", "pattern"), "pattern", 1, 1);
        }

        assertThat(threads).hasSize(1);
        run(60);
        assertThat(ran).hasSize(60);
        assertThat(threads).isEmpty();
    }

    @Test
    void aSlowSubscriptionGetsNoMoreTimeThanAQuickOne() {
        give(turns.of("w", "slow"), "slow", 100, 10);
        give(turns.of("w", "quick"), "quick", 100, 1);

        run(55);

        assertThat(Collections.frequency(ran, "slow")).isEqualTo(5);
    }

    @Test
    void aWorkspaceGetsHalfHoweverManySubscriptionsTheOtherHas() {
        for (int subscription = 0; subscription < 50; subscription++) {
            give(turns.of("crowded", "s" + subscription), "crowded", 10, 1);
        }
        run(200);
        ran.clear();
        give(turns.of("late", "s"), "late", 100, 1);

        run(40);

        assertThat(Collections.frequency(ran, "late")).isBetween(19, 21);
    }
}
