package io.cellbus.cell.backup;

import io.cellbus.api.Reason;
import io.cellbus.cell.cli.LibraryLog;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.DataOption;
import io.cellbus.cell.home.Settings;
import io.cellbus.platform.secret.Keyring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Make a new cell from a backup. It takes the same --data and settings as up.")
public final class RestoreCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "A backup, or a directory of them, for the latest.")
    Path backup;

    @Option(
            names = "--keys",
            paramLabel = "FILE",
            description = "A copy of the cell's secrets.keys or secrets.retired. It may repeat.")
    List<Path> keyFiles = new ArrayList<>();

    @Option(names = "--without-keys", description = "Restore even if secrets lack their key.")
    boolean withoutKeys;

    @Option(names = "--check", description = "Only verify the backup's files.")
    boolean checkOnly;

    @Mixin
    DataOption data;

    @Override
    public Integer call() throws IOException {
        LibraryLog.sendWarningsToTerminal();
        Archive archive = Shelf.find(backup);
        Manifest manifest = archive.manifest();
        Restore restore = new Restore(archive, manifest);
        String contents = "the backup of " + manifest.began() + ", with "
                + Tally.describe(manifest.objects(), manifest.objectBytes()) + ".";
        if (checkOnly) {
            restore.verify();
            Terminal.note("Verified " + contents);
            return 0;
        }
        Settings settings = Settings.load();
        DataDirectory directory = data.directory();
        Keyring brought = broughtKeys(settings).only(manifest.keys()::contains);
        requireKeys(
                manifest,
                settings.namesKeys()
                        ? Keyring.of(settings::get)
                        : directory.keys().read().plus(brought));
        restore.verify();
        try (CellStorage cell = new CellStorage(settings, directory)) {
            if (!keyFiles.isEmpty()) {
                cell.claim();
            }
            restore.into(cell.newDatabase(), cell.newStore(), () -> {
                if (!keyFiles.isEmpty()) {
                    directory.keys().add(brought);
                }
            });
        }
        Terminal.note("Restored " + contents);
        Terminal.note(
                "Workspace tokens work as before. The admin token is not restored: it is CELLBUS_AUTH_ADMIN_TOKEN,"
                        + " or else the one that `up` writes to " + directory.adminToken() + ".");
        return 0;
    }

    private Keyring broughtKeys(Settings settings) throws IOException {
        if (settings.namesKeys() && !keyFiles.isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The settings name a keyring already. Add the keys to it, and leave out --keys.");
        }
        Keyring all = Keyring.EMPTY;
        for (Path file : keyFiles) {
            all = all.plus(Keyring.read(file));
        }
        return all;
    }

    private void requireKeys(Manifest manifest, Keyring keyring) {
        List<String> missing =
                manifest.keys().stream().filter(id -> !keyring.has(id)).toList();
        if (missing.isEmpty()) {
            return;
        }
        String need = "The backup's secrets need the key " + String.join(", ", missing);
        if (!withoutKeys) {
            throw Reason.INVALID_ARGUMENT.because(need + ". Give --keys a copy of the cell's secrets.keys or"
                    + " secrets.retired, or set " + Keyring.KEY_FILE + ". If the key is lost, use --without-keys.");
        }
        Terminal.note(need + ". Until the cell has it, they are unusable; you can also set their values again.");
    }
}
