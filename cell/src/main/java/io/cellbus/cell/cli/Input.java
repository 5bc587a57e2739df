package io.cellbus.cell.cli;

import io.cellbus.api.Reason;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A FILE argument, where "-" is standard input. */
public record Input(String argument) {
    public InputStream open() throws IOException {
        if (isStandard()) {
            return System.in;
        }
        Path path = Path.of(argument);
        if (Files.notExists(path) || Files.isDirectory(path)) {
            throw Reason.INVALID_ARGUMENT.because(argument + " is not a file. Give a file, or - for standard input.");
        }
        return new FileInputStream(argument);
    }

    /** On macOS, opening /dev/stdin again does not rewind it. */
    public boolean canBeReadTwice() {
        return !isStandard() && !argument.matches("/dev/(stdin|fd/.*)") && Files.isRegularFile(Path.of(argument));
    }

    private boolean isStandard() {
        return argument.equals("-");
    }

    @Override
    public String toString() {
        return isStandard() ? "standard input" : argument;
    }
}
