package io.cellbus.fluxdb.objects;

import org.jspecify.annotations.Nullable;

/**
 * Where an {@link S3Store} keeps its objects.
 *
 * @param endpoint a URL with no path, such as {@code https://s3.example.com}
 * @param region null to ask the server for the bucket's region
 */
public record S3Settings(
        String endpoint,
        String bucket,
        String accessKey,
        String secretKey,
        @Nullable String region) {
    /** Leaves the keys out, so that settings can be logged. */
    @Override
    public String toString() {
        return "S3 bucket " + bucket + " at " + endpoint;
    }
}
