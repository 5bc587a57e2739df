package io.cellbus.bench.load;

/** What a run measures: messages a second, or milliseconds. */
public enum Metric {
    RATE,
    PUBLISH_RATE,
    PULL_RATE,
    P50_MILLIS,
    P99_MILLIS;

    public boolean isLatency() {
        return this == P50_MILLIS || this == P99_MILLIS;
    }
}
