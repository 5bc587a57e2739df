package io.cellbus.e2e.command;

import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Child;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs one {@code ./cellbus} command to its end. */
public final class Run {
    private final Map<String, String> environment = new HashMap<>();
    private final ProcessBuilder command;

    private Run(Object... arguments) {
        command = new ProcessBuilder(
                Stream.concat(Stream.of(Cell.LAUNCHER), Stream.of(arguments).map(Object::toString))
                        .toList());
    }

    public static Run cellbus(Object... arguments) {
        return new Run(arguments);
    }

    public Run as(Caller caller) {
        environment.putAll(Map.of(
                "CELLBUS_URL", caller.url(), "CELLBUS_TOKEN", caller.token(), "CELLBUS_WORKSPACE", caller.workspace()));
        return this;
    }

    public Run with(Map<String, String> settings) {
        environment.putAll(settings);
        return this;
    }

    public Run reading(Path input) {
        command.redirectInput(input.toFile());
        return this;
    }

    public String succeeds() {
        return run(Child::succeeds);
    }

    public String fails() {
        return run(Child::fails);
    }

    private String run(Function<Child, String> outcome) {
        try (Child child = Child.start("cellbus", environment, command)) {
            return outcome.apply(child);
        }
    }
}
