package io.cellbus.bench.load;

/**
 * Where a run ends.
 *
 * @param bytes of payload; it keeps a fast side from filling the disk
 * @param warmUp its figures are thrown away, so it may skip the read-back
 */
public record Budget(double seconds, long bytes, boolean warmUp) {
    long nanos() {
        return (long) (seconds * 1e9);
    }

    long messages(Payloads payloads) {
        return bytes / payloads.size();
    }
}
