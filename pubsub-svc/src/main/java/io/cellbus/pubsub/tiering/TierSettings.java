package io.cellbus.pubsub.tiering;

import io.quarkus.runtime.configuration.MemorySize;
import java.time.Duration;
import org.eclipse.microprofile.config.Config;

/**
 * When messages move from tier to tier.
 *
 * @param interval how long an idle worker rests
 * @param hotBytes offloading starts when the database holds this much, or else after {@code hotTime}
 * @param deletionGrace how long an object outlives its last use
 */
public record TierSettings(
        Duration interval, Duration hotTime, long hotBytes, Duration coldAfter, Duration deletionGrace) {

    public static TierSettings of(Config config) {
        return new TierSettings(
                config.getValue("cellbus.upkeep-interval", Duration.class),
                config.getValue("cellbus.tiers.hot-time", Duration.class),
                config.getValue("cellbus.tiers.hot-size", MemorySize.class).asLongValue(),
                config.getValue("cellbus.tiers.cold-after", Duration.class),
                config.getValue("cellbus.deletion-grace", Duration.class));
    }

    /** Longer than any write takes that is already under way. */
    public Duration pinTime() {
        return deletionGrace.dividedBy(4);
    }

    /** The wait before a partition or an erasure that failed is tried again. */
    long retryMillis() {
        return 10 * interval.toMillis();
    }
}
