package io.cellbus.platform.lease;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * How a replica takes part in its service.
 *
 * @param schema the service's, in the database
 * @param url where the other replicas reach this one
 * @param trust the certificates that the other replicas' are checked against
 */
public record ReplicaSettings(
        String schema, URI url, @Nullable Path trust, Duration leaseTime) {

    public static ReplicaSettings of(String schema, Config config) {
        return new ReplicaSettings(
                schema,
                URI.create(config.getValue("cellbus.advertised-url", String.class)),
                trustOf(config),
                config.getValue("cellbus.lease-time", Duration.class));
    }

    public static @Nullable Path trustOf(Config config) {
        return config.getOptionalValue("cellbus.tls.trust", String.class)
                .map(Path::of)
                .orElse(null);
    }
}
