package io.cellbus.cell.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.errorprone.annotations.MustBeClosed;
import io.cellbus.api.CellbusException;
import io.cellbus.cell.backup.Manifest.Entry;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.database.Login;
import io.cellbus.fluxdb.objects.ObjectStore;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Pins the objects, snapshots the tables, and then copies the objects that the snapshot needs. */
record Backup(Login login, ObjectStore store, Shelf shelf, Duration pinTerm) {
    /** @param earlier its entry in the backup before */
    private record Wanted(String name, Optional<Entry> earlier) {}

    Archive run() throws IOException {
        Instant began = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        try (Closeable _ = shelf.claim();
                Pin _ = new Pin(login, pinTerm)) {
            Archive draft = shelf.draft();
            Snapshot snapshot = Snapshot.take(login, draft);
            Tally tally = new Tally("Copied");
            Entry list = copyObjects(draft.resolve(snapshot.objectNames().path()), tally);
            draft.finish(new Manifest(
                    Manifest.FORMAT,
                    began.toString(),
                    snapshot.schemas(),
                    snapshot.keys(),
                    list,
                    tally.objects(),
                    tally.bytes()));
            return shelf.keepDraft(began);
        } catch (SQLException e) {
            throw Sql.failure(login, e);
        }
    }

    /** Both lists are in order, so one pass finds what the backup before has, whatever their length. */
    private Entry copyObjects(Path namesFile, Tally tally) throws IOException {
        Archive before = shelf.latest().orElse(shelf.draft());
        Entry list;
        try (Stream<String> names = Files.lines(namesFile);
                Stream<Entry> earlier = objectsOf(before)) {
            PeekingIterator<Entry> known = Iterators.peekingIterator(earlier.iterator());
            list = shelf.draft()
                    .write(
                            "objects.list",
                            out -> Parallel.run(
                                    names.map(name -> new Wanted(name, advanceTo(Archive.OBJECTS + name, known))),
                                    wanted -> {
                                        Optional<Entry> shared = wanted.earlier()
                                                .filter(entry -> shelf.draft().share(before, entry));
                                        return shared.isPresent() ? shared.get() : copy(wanted.name());
                                    },
                                    entry -> {
                                        out.write((entry.line() + "\n").getBytes(UTF_8));
                                        tally.add(entry);
                                    }));
        }
        Files.delete(namesFile);
        return list;
    }

    @MustBeClosed
    private static Stream<Entry> objectsOf(Archive before) {
        try {
            return before.exists() ? before.objects(before.manifest()) : Stream.empty();
        } catch (IOException | CellbusException e) {
            Terminal.note("Copying every object, as the last backup cannot be read. " + e.getMessage());
            return Stream.empty();
        }
    }

    private static Optional<Entry> advanceTo(String path, PeekingIterator<Entry> entries) {
        while (entries.hasNext()) {
            Entry next = Objects.requireNonNull(entries.peek());
            if (next.path().compareTo(path) >= 0) {
                return next.path().equals(path) ? Optional.of(next) : Optional.empty();
            }
            entries.next();
        }
        return Optional.empty();
    }

    private Entry copy(String name) throws IOException {
        try (InputStream object = open(name)) {
            return shelf.draft().write(Archive.OBJECTS + name, object::transferTo);
        }
    }

    private InputStream open(String name) throws IOException {
        try {
            return store.open(name);
        } catch (NoSuchFileException e) {

            throw new IOException(
                    "The cell needs the object " + name + ", which is not in " + store
                            + ". Give this command the cellbus.store.* settings that the cell runs with."
                            + " If it has them, the backup was cut off from the database for too long: run it again.",
                    e);
        }
    }
}
