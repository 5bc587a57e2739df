package io.cellbus.cell.cli;

import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.DataOption;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that talks to a cell. An empty option counts as not given. */
@Command(sortOptions = false, abbreviateSynopsis = true)
public abstract class ClientCommand implements Callable<Integer> {
    private static final int LAST = 100;

    @Option(
            names = "--url",
            order = LAST,
            paramLabel = "URL",
            description = "The cell (CELLBUS_URL; default: the local one).")
    String url = variable("CELLBUS_URL");

    @Option(
            names = "--token",
            order = LAST,
            paramLabel = "TOKEN",
            description = "CELLBUS_TOKEN is safer (default: the local cell's admin token).")
    String token = variable("CELLBUS_TOKEN");

    @Option(
            names = "--workspace",
            order = LAST,
            paramLabel = "NAME",
            description = "The workspace (CELLBUS_WORKSPACE; default: default).")
    String workspace = variable("CELLBUS_WORKSPACE");

    @Option(names = "--ca", order = LAST, paramLabel = "PEM", description = "The certificates to trust (CELLBUS_CA).")
    String trust = variable("CELLBUS_CA");

    @Mixin
    DataOption data = new DataOption();

    protected abstract void run(Cellbus cell) throws IOException;

    @Override
    public final Integer call() throws IOException {
        LibraryLog.sendWarningsToTerminal();
        Target target = Target.resolve(url, token, data.directory());
        try (Cellbus cell = Cellbus.builder()
                .url(target.url())
                .token(target.token())
                .workspace(workspace.isEmpty() ? "default" : workspace)
                .trust(trust.isEmpty() ? null : Path.of(trust))
                .build()) {
            run(cell);
        }
        return 0;
    }

    protected final DataDirectory dataDirectory() {
        return data.directory();
    }

    private static String variable(String name) {
        return System.getenv().getOrDefault(name, "");
    }
}
