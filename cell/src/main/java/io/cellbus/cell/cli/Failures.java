package io.cellbus.cell.cli;

import com.google.common.base.Throwables;
import io.cellbus.api.CellbusException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine.ParameterException;

/** Turns a failure into one line and an exit code. */
public final class Failures {
    private static final int FAILED = 1;
    private static final int BAD_INPUT = 2;
    private static final int NOT_FOUND = 3;
    private static final int NOT_ALLOWED = 4;
    private static final int UNAVAILABLE = 5;

    private Failures() {}

    public static int reportUsage(ParameterException mistake) {
        String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
        Terminal.note("cellbus: " + mistake.getMessage() + ". See `" + command + " --help`.");
        return BAD_INPUT;
    }

    public static int report(Throwable failure) {
        Throwable cause = explained(failure);
        Terminal.note("cellbus: " + describe(cause));
        if (!(cause instanceof CellbusException known)) {
            return FAILED;
        }
        return switch (known.reason()) {
            case INVALID_ARGUMENT, TOO_LARGE, IMMUTABLE_FIELD -> BAD_INPUT;
            case NOT_FOUND -> NOT_FOUND;
            case UNAUTHENTICATED, PERMISSION_DENIED -> NOT_ALLOWED;
            default -> known.reason().retryable() ? UNAVAILABLE : FAILED;
        };
    }

    public static String describe(Throwable failure) {
        return switch (explained(failure)) {
            case NoSuchFileException e -> e.getFile() + " does not exist.";
            case AccessDeniedException e -> "Permission denied on " + e.getFile() + ".";
            case FileAlreadyExistsException e -> e.getFile() + " is in the way.";
            case Throwable e -> e.getMessage() == null ? e.toString() : e.getMessage();
        };
    }

    /** Looks through the wrappers of futures and frameworks. */
    private static Throwable explained(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .filter(cause -> cause instanceof CellbusException || cause instanceof IOException)
                .findFirst()
                .orElseGet(() -> Throwables.getRootCause(failure));
    }
}
