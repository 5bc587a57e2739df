package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class StallsTest {
    private static final long DAY = Duration.ofDays(1).toMillis();

    @Test
    void aStalledTopicIsTriedAboutHourlyUntilASweepDeletesSomething() {
        Stalls stalls = new Stalls();
        int sweeps = 0;
        for (long now = 0; now < DAY; now += 20_000) {
            if (stalls.allowsSweep(1, now)) {
                stalls.swept(1, false, now);
                sweeps++;
            }
        }
        assertThat(sweeps).isBetween(24, 36);
        assertThat(stalls.allowsSweep(2, DAY)).isTrue();

        stalls.swept(1, true, DAY);
        stalls.swept(1, false, DAY);
        assertThat(stalls.allowsSweep(1, DAY + 1)).isTrue();
    }
}
