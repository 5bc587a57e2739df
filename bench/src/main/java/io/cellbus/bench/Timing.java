package io.cellbus.bench;

/** How long each side of a workload warms up, and how long and how often it then runs. */
record Timing(double warmUpSeconds, double seconds, int runs) {
    Timing {
        if (warmUpSeconds < 0 || seconds <= 0 || runs < 1) {
            throw new IllegalArgumentException("--seconds and --runs must be above 0, and --warmup at least 0.");
        }
    }

    double totalSeconds() {
        return warmUpSeconds + runs * seconds;
    }
}
