package io.cellbus.platform.relay;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.platform.WorkThreads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CapacityTest {
    @Test
    @Timeout(60)
    void aStepThatRunsOnLetsAnotherOfItsWorkspaceGoFirst() {
        Capacity capacity = new Capacity(0, 1, count -> new WorkThreads("test", count));
        CountDownLatch begun = new CountDownLatch(1);
        AtomicBoolean otherRan = new AtomicBoolean();
        CompletableFuture<Void> endless = CompletableFuture.runAsync(() -> capacity.runInStep("w", () -> {
            begun.countDown();
            while (!otherRan.get()) {
                capacity.giveWay();
            }
        }));
        Uninterruptibles.awaitUninterruptibly(begun);

        capacity.runInStep("w", () -> otherRan.set(true));

        assertThat(endless).succeedsWithin(Duration.ofSeconds(60));
    }
}
