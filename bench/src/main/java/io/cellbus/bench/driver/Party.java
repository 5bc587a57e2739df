package io.cellbus.bench.driver;

/** Whatever a load puts to work on one side of a comparison. One thread calls it. */
public interface Party extends AutoCloseable {
    String version() throws Exception;

    /** Cellbus's version: the commit, which scripts/bench passes down. */
    static String commit() {
        return System.getenv().getOrDefault("BENCH_COMMIT", "");
    }
}
