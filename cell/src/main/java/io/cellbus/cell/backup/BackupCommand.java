package io.cellbus.cell.backup;

import io.cellbus.cell.cli.LibraryLog;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.home.DataOption;
import io.cellbus.cell.home.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Copy a whole cell, running or stopped. It takes the same --data and settings as up.")
public final class BackupCommand implements Callable<Integer> {
    private static final Duration PIN_TERM = Duration.ofMinutes(2);

    @Parameters(paramLabel = "DIR", description = "Each backup becomes a new directory in this one.")
    Path shelf;

    @Mixin
    DataOption data;

    @Override
    public Integer call() throws IOException {
        LibraryLog.sendWarningsToTerminal();
        Settings settings = Settings.load();
        Archive archive;
        try (CellStorage cell = new CellStorage(settings, data.directory())) {
            archive = new Backup(cell.existingDatabase(), cell.existingStore(), new Shelf(shelf), PIN_TERM).run();
        }
        Manifest manifest = archive.manifest();
        Terminal.note("Backed up the database and " + Tally.describe(manifest.objects(), manifest.objectBytes()) + ".");
        String keyring = settings.namesKeys() || settings.namesDatabase()
                ? "the keyring"
                : data.directory().keys().path().toString();
        Terminal.note("The admin token and the keys of secrets are not in the backup. "
                + (manifest.keys().isEmpty()
                        ? "It holds no secret."
                        : "Its secrets need the key " + String.join(", ", manifest.keys()) + ": keep a copy of "
                                + keyring + " somewhere else."));
        Terminal.print(archive.directory() + "\n");
        return 0;
    }
}
