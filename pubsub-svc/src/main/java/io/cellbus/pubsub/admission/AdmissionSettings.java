package io.cellbus.pubsub.admission;

import io.cellbus.fluxdb.objects.StoreSettings;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.runtime.configuration.MemorySize;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/**
 * How much room publishes must leave.
 *
 * @param interval how often the room that is left is measured, however little is published
 * @param directories those whose disks must keep {@code minFreeBytes}
 * @param databaseLimit the size that the database may reach, or 0 for any
 */
public record AdmissionSettings(
        Duration interval, long hotLimit, List<Path> directories, long minFreeBytes, long databaseLimit) {
    public static AdmissionSettings of(Config config) {
        long hotLimit = bytes(config, "cellbus.tiers.hot-limit");
        if (hotLimit <= bytes(config, "cellbus.tiers.hot-size")) {
            throw new ConfigurationException(
                    "cellbus.tiers.hot-limit must be above cellbus.tiers.hot-size, at which offloading starts.");
        }
        return new AdmissionSettings(
                config.getValue("cellbus.upkeep-interval", Duration.class),
                hotLimit,
                Stream.of("cellbus.db.directory", StoreSettings.DIRECTORY)
                        .flatMap(name -> config.getOptionalValue(name, String.class).stream())
                        .map(Path::of)
                        .toList(),
                bytes(config, "cellbus.disk.min-free"),
                bytes(config, "cellbus.db.size-limit"));
    }

    private static long bytes(Config config, String name) {
        return config.getValue(name, MemorySize.class).asLongValue();
    }
}
