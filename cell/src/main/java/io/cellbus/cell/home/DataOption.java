package io.cellbus.cell.home;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The --data option, which every command takes. */
public final class DataOption {
    @Option(
            names = "--data",
            order = 100,
            paramLabel = "DIR",
            description = "The local cell's data directory (CELLBUS_DATA; default: ~/.cellbus).")
    String directory = System.getenv().getOrDefault("CELLBUS_DATA", "");

    public DataDirectory directory() {
        return directory.isEmpty() ? standard() : new DataDirectory(Path.of(directory));
    }

    /** Whether a command in a new shell finds it without being told. */
    public boolean isStandard() {
        return directory().equals(standard()) && !System.getenv().containsKey("CELLBUS_DATA");
    }

    private static DataDirectory standard() {
        // Java's user.home ignores HOME, which is what ~ means to the user.
        return new DataDirectory(
                Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".cellbus"));
    }
}
