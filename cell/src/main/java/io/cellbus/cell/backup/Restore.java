package io.cellbus.cell.backup;

import io.cellbus.api.Reason;
import io.cellbus.cell.backup.Manifest.Entry;
import io.cellbus.cell.backup.Manifest.Schema;
import io.cellbus.cell.backup.Manifest.Table;
import io.cellbus.cell.cli.Failures;
import io.cellbus.cell.database.Login;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.sql.Database;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Puts a backup into an empty database and object store. Its first commit leaves a mark that no service starts on, and
 * its last one loads the tables and removes the mark. One that is cut off in between can be run again.
 */
record Restore(Archive archive, Manifest manifest) {
    private static final String MARK = Database.RESTORE_SCHEMA + ".attempt";
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    /** What to do once the target is known to be empty, and before it can start. */
    interface Preparation {
        void run() throws IOException;
    }

    /** Reads every file. */
    void verify() throws IOException {
        for (Schema schema : manifest.schemas()) {
            for (Table table : schema.tables()) {
                archive.verified(table.file());
            }
        }
        forEachObject("Checked", entry -> {
            archive.verified(entry);
            return entry;
        });
    }

    void into(Login login, ObjectStore store, Preparation preparation) throws IOException {
        try (Sql sql = new Sql(login)) {
            begin(sql, login, store);
            lockMark(sql);
            try {
                preparation.run();
                fill(sql, login, store);
            } catch (IOException | SQLException e) {
                throw new IOException(
                        "The restore failed, and the cell will not start until you run it again. "
                                + Failures.describe(e),
                        e);
            }
        } catch (SQLException e) {
            throw Sql.failure(login, e);
        }
    }

    private void begin(Sql sql, Login login, ObjectStore store) throws IOException, SQLException {
        sql.execute("CREATE SCHEMA IF NOT EXISTS " + Database.RESTORE_SCHEMA);
        sql.execute("CREATE TABLE IF NOT EXISTS " + MARK + " (what text NOT NULL)");
        lockMark(sql);
        String attempt = "the backup of " + manifest.began() + " into " + store;
        List<String> earlier = sql.texts("DELETE FROM " + MARK + " RETURNING what");
        if (earlier.isEmpty() && holdsTables(sql)) {
            throw Reason.ALREADY_EXISTS.because("The database " + login + " is not empty: it holds a cell."
                    + " Restore into a new data directory or database.");
        }
        // Two cells on one store would delete each other's objects.
        if (!earlier.contains(attempt) && !store.isEmpty()) {
            throw Reason.ALREADY_EXISTS.because(
                    "The object store (" + store + ") is not empty. Restore into a new directory or bucket.");
        }
        for (Schema schema : manifest.schemas()) {
            new Migrations(login).requireKnown(schema);
        }
        List<String> unfinished = new Layout(sql).schemas();
        for (String schema : unfinished) {
            sql.execute("DROP SCHEMA " + Sql.quote(schema) + " CASCADE");
        }
        sql.execute("INSERT INTO " + MARK + " VALUES (?)", attempt);
        sql.commit();
    }

    private boolean holdsTables(Sql sql) throws SQLException {
        Object names = manifest.schemas().stream().map(Schema::name).toArray(String[]::new);
        return !new Layout(sql).schemas().isEmpty()
                || !sql.texts("SELECT tablename FROM pg_tables WHERE schemaname = ANY (?)", names)
                        .isEmpty();
    }

    private static void lockMark(Sql sql) throws SQLException {
        sql.liftTimeouts();
        try {
            sql.execute("LOCK TABLE " + MARK + " NOWAIT");
        } catch (SQLException e) {
            if (LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                throw Reason.ALREADY_EXISTS.because("Another restore into this database is running.", e);
            }
            throw e;
        }
    }

    private void fill(Sql sql, Login login, ObjectStore store) throws IOException, SQLException {
        forEachObject("Restored", entry -> {
            put(entry, store);
            return entry;
        });
        for (Schema schema : manifest.schemas()) {
            new Migrations(login).create(schema);
        }
        for (Schema schema : manifest.schemas()) {
            new TableLoader(sql, archive).load(schema);
        }
        sql.execute("DROP SCHEMA " + Database.RESTORE_SCHEMA + " CASCADE");
        sql.commit();
    }

    /** The file is mapped, so that its size takes nothing from the heap. */
    private void put(Entry entry, ObjectStore store) throws IOException {
        String name = entry.path().substring(Archive.OBJECTS.length());
        try (FileChannel file = FileChannel.open(archive.verified(entry))) {
            // An earlier attempt may have left some or all of it.
            store.delete(name);
            store.put(name, List.of(file.map(MapMode.READ_ONLY, 0, entry.bytes())));
        }
    }

    private void forEachObject(String activity, Parallel.Work<Entry, Entry> work) throws IOException {
        try (Stream<Entry> objects = archive.objects(manifest)) {
            Parallel.run(objects, work, new Tally(activity)::add);
        }
    }
}
