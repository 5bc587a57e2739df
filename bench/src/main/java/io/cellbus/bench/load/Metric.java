package io.cellbus.bench.load;

/** What a run measures: messages a second, milliseconds, or what the name says. */
public enum Metric {
    RATE,
    PUBLISH_RATE,
    PULL_RATE,
    PROJECT_RATE,
    FILTER_RATE,
    TUMBLE_RATE,
    HOP_RATE,
    P50_MILLIS,
    P99_MILLIS,
    BACKLOG,
    STORED_MIB,
    HEAP_MIB,
    DATABASE_MIB,
    CPU_PERCENT;

    public boolean isLatency() {
        return this == P50_MILLIS || this == P99_MILLIS;
    }
}
