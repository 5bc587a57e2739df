package io.cellbus.cell.backup;

import com.google.common.io.Closer;
import io.cellbus.api.Reason;
import io.cellbus.cell.database.EmbeddedDatabase;
import io.cellbus.cell.database.Login;
import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.PrivateFiles;
import io.cellbus.cell.home.Settings;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.objects.StoreSettings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;

/** Reaches the database and the object store that `up` would run on, given the same settings and directory. */
final class CellStorage implements Closeable {
    private final Settings settings;
    private final DataDirectory directory;
    private final Closer opened = Closer.create();
    private boolean claimed;

    CellStorage(Settings settings, DataDirectory directory) {
        this.settings = settings;
        this.directory = directory;
    }

    /** Joins a local cell that runs, and starts the database of one that does not. */
    Login existingDatabase() throws IOException {
        if (settings.namesDatabase()) {
            return outsideDatabase();
        }
        if (directory.runningUrl().isPresent()) {
            return EmbeddedDatabase.runningIn(directory.path())
                    .orElseThrow(() -> Reason.INVALID_ARGUMENT.because("No database runs in " + directory.path()
                            + ". Give this command the cellbus.db.* settings that the cell runs with."));
        }
        if (!EmbeddedDatabase.existsIn(directory.path())) {
            throw Reason.NOT_FOUND.because(
                    "There is no cell in " + directory.path() + ". Give another --data, or set CELLBUS_DB_URL.");
        }
        return startDatabase();
    }

    Login newDatabase() throws IOException {
        return settings.namesDatabase() ? outsideDatabase() : startDatabase();
    }

    ObjectStore existingStore() throws IOException {
        if (!settings.namesStore() && Files.notExists(directory.objects())) {
            throw Reason.INVALID_ARGUMENT.because("There is no object store in " + directory.path()
                    + ". Give this command the cellbus.store.* settings that the cell runs with.");
        }
        return openStore();
    }

    ObjectStore newStore() throws IOException {
        if (!settings.namesStore()) {
            claim();
            PrivateFiles.createDirectory(directory.objects());
        }
        return openStore();
    }

    /** Keeps cells out of the data directory until this is closed. */
    void claim() throws IOException {
        if (!claimed) {
            opened.register(directory.claim());
            claimed = true;
        }
    }

    @Override
    public void close() throws IOException {
        opened.close();
    }

    private ObjectStore openStore() throws IOException {
        ObjectStore store = new StoreSettings(name -> name.equals(StoreSettings.DIRECTORY) && !settings.namesStore()
                        ? Optional.of(directory.objects().toString())
                        : settings.get(name))
                .open();
        opened.register(store::close);
        return store;
    }

    private Login outsideDatabase() {
        return new Login(
                settings.get(Settings.DATABASE_URL).orElseThrow(),
                settings.get(Settings.DATABASE_USER)
                        .orElseThrow(() -> Reason.INVALID_ARGUMENT.because("Set " + Settings.DATABASE_USER + ".")),
                settings.get(Settings.DATABASE_PASSWORD).orElse(""));
    }

    private Login startDatabase() throws IOException {
        claim();
        EmbeddedDatabase database = EmbeddedDatabase.start(directory.path());
        opened.register(database::close);
        // Ctrl-C does not reach the server.
        Runtime.getRuntime().addShutdownHook(new Thread(database::close, "database-shutdown"));
        return database.login();
    }
}
