package io.cellbus.cell.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.cellbus.cell.database.EmbeddedDatabase;
import io.cellbus.cell.database.Login;
import io.cellbus.fluxdb.objects.DirectoryStore;
import io.cellbus.fluxdb.objects.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Backs up and restores the service in db/sample, which is one migration behind. */
@Timeout(120)
class BackupTest {
    private static final Duration PIN_TERM = Duration.ofMillis(600);
    private static final AtomicInteger DATABASES = new AtomicInteger();

    @AutoClose
    static EmbeddedDatabase server;

    static Login source;
    static ObjectStore objects;

    @TempDir
    Path directory;

    private Shelf shelf;
    private ObjectStore newStore;

    @BeforeAll
    static void fill(@TempDir Path home) throws Exception {
        server = EmbeddedDatabase.start(home);
        source = server.login();
        objects = new DirectoryStore(home.resolve("objects"));
        new Migrations(source).flyway("sample", "900").migrate();
        execute(source, """
                INSERT INTO sample.author (name) VALUES (E'Ada\\t"L"\\n');
                INSERT INTO sample."a Note" VALUES (1, 1, '\\x00ff'), (2, 2, NULL), (3, 2, '');
                UPDATE sample.author SET best = 3;
                INSERT INTO sample.resource VALUES (5, 'w', 'k', 'n', NULL, 1, '', '', NULL, now());
                INSERT INTO sample.holder VALUES (1, 'url', 'hash', now(), 'infinity');
                INSERT INTO sample.lease VALUES (5, 0, 1);
                INSERT INTO sample.warm VALUES ('log/a'), ('cold/b')
                """);
        for (String name : List.of("log/a", "cold/b", "log/orphan")) {
            objects.put(name, List.of(ByteBuffer.wrap(name.getBytes(UTF_8))));
        }
    }

    @BeforeEach
    void prepare() throws IOException {
        shelf = new Shelf(directory.resolve("backups"));
        newStore = new DirectoryStore(directory.resolve("objects"));
    }

    @Test
    void anOlderSchemaComesBackWholeAndThenMigrates() throws Exception {
        Login target = newDatabase();
        restore(backUp(objects), target, newStore);
        for (String table : List.of("author", "\"a Note\"", "audit", "resource", "catalog", "warm")) {
            String rows = "SELECT t::text FROM sample." + table + " t ORDER BY 1";
            assertThat(query(target, rows)).isNotEmpty().isEqualTo(query(source, rows));
        }
        assertThat(query(target, "SELECT id FROM sample.holder UNION SELECT holder FROM sample.lease"))
                .isEmpty();
        assertThat(directory.resolve("objects/cold/b")).hasContent("cold/b");
        assertThat(directory.resolve("objects/log/orphan")).doesNotExist();

        new Migrations(target).flyway("sample", "latest").migrate();
        assertThat(query(target, "INSERT INTO sample.author (full_name) VALUES ('next') RETURNING id"))
                .containsExactly("3");
        execute(target, "INSERT INTO sample.\"a Note\" VALUES (4, 1)");
        assertThat(query(target, "SELECT note FROM sample.audit ORDER BY 1")).containsExactly("1", "2", "3", "4");
        assertThatThrownBy(() -> execute(target, "UPDATE sample.author SET best = 99"))
                .hasMessageContaining("foreign key");
    }

    @Test
    void rowsThatLeaveATruncatedTableAsItBeginsAreNotMissed() throws Exception {
        objects.put("log/moved", List.of(ByteBuffer.allocate(1)));
        execute(source, "INSERT INTO sample.hot VALUES ('log/moved')");
        FutureTask<Archive> backup = new FutureTask<>(() -> backUp(objects));
        try (Sql offload = new Sql(source)) {
            offload.execute("INSERT INTO sample.warm SELECT * FROM sample.hot; TRUNCATE sample.hot");
            Thread.ofPlatform().start(backup);
            while (query(source, "SELECT pid FROM pg_locks WHERE NOT granted").isEmpty()) {
                Thread.sleep(10);
            }
            offload.commit();
        }
        assertThat(backup.get().resolve("objects/log/moved")).exists();
    }

    @Test
    void objectsStayPinnedWhileTheyAreCopiedAndNoTableStaysLocked() throws Exception {
        String pins = "SELECT id FROM sample.backup_pin WHERE expires > now()";
        backUp(before("open", objects, () -> {
            execute(source, "LOCK TABLE sample.hot");
            String firstExpiry =
                    query(source, "SELECT expires FROM sample.backup_pin").getFirst();
            while (query(source, pins + " AND now() > '" + firstExpiry + "'").isEmpty()) {
                Thread.sleep(10);
            }
            return null;
        }));
        assertThat(query(source, pins)).isEmpty();
    }

    @Test
    void anyDamagedOrMissingFileIsNamed() throws Exception {
        Archive archive = backUp(objects);
        List<Path> files;
        try (Stream<Path> tree = Files.walk(archive.directory())) {
            files = tree.filter(Files::isRegularFile).toList();
        }
        assertThat(files).hasSizeGreaterThan(10);
        for (Path file : files) {
            byte[] sound = Files.readAllBytes(file);
            byte[] flipped = sound.clone();
            flipped[sound.length / 2] ^= 0x40;
            Files.write(file, flipped);
            requireRefused(file);
            Files.write(file, Arrays.copyOf(sound, sound.length / 2));
            requireRefused(file);
            Files.delete(file);
            requireRefused(file);
            Files.write(file, sound);
        }
        verifyLatest();
    }

    private void requireRefused(Path damaged) {
        assertThatThrownBy(this::verifyLatest).hasMessageContainingAll("damaged", damaged.toString());
    }

    private void verifyLatest() throws IOException {
        Archive archive = Shelf.find(shelf.directory());
        new Restore(archive, archive.manifest()).verify();
    }

    @Test
    void aLaterBackupSharesOnlySoundObjects() throws Exception {
        Archive first = backUp(objects);
        Files.writeString(first.resolve("objects/cold/b"), "rotten");
        Archive second = backUp(objects);
        assertThat(Files.isSameFile(first.resolve("objects/log/a"), second.resolve("objects/log/a")))
                .isTrue();
        assertThat(second.resolve("objects/cold/b")).hasContent("cold/b");
        verifyLatest();
    }

    @Test
    void theWrongStoreLeavesNoBackup() {
        assertThatThrownBy(() -> backUp(newStore)).hasMessageContaining("needs the object cold/b");
        assertThatThrownBy(this::verifyLatest).hasMessageContaining("no complete backup");
        assertThat(shelf.draft().directory()).doesNotExist();
    }

    @Test
    void aRestoreOverwritesNothing() throws Exception {
        Archive archive = backUp(objects);
        assertThatThrownBy(() -> restore(archive, source, newStore)).hasMessageContaining("holds a cell");
        Login target = newDatabase();
        assertThatThrownBy(() -> restore(archive, target, objects))
                .hasMessageContainingAll("object store", "not empty");
        assertThat(newStore.isEmpty()).isTrue();
        assertThat(query(target, "SELECT nspname FROM pg_namespace WHERE nspname ~ 'sample|cellbus'"))
                .isEmpty();
        backUp(objects);
    }

    @Test
    void aRestoreThatWasCutOffCanOnlyBeRunAgain() throws Exception {
        Archive archive = backUp(objects);
        Login target = newDatabase();
        AtomicInteger puts = new AtomicInteger();
        ObjectStore failing = before("put", newStore, () -> {
            if (puts.incrementAndGet() > 1) {
                throw new IOException("The disk is full.");
            }
            return null;
        });
        assertThatThrownBy(() -> restore(archive, target, failing))
                .hasMessageContainingAll("run it again", "disk is full");
        // A service migrates before it finds that it may not start.
        new Migrations(target).flyway("sample", "latest").migrate();
        assertThatThrownBy(() -> new Backup(target, newStore, shelf, PIN_TERM).run())
                .hasMessageContaining("has not finished");
        restore(archive, target, newStore);
        assertThat(query(target, "SELECT name FROM sample.author")).hasSize(2);
        assertThat(directory.resolve("objects/log/a")).hasContent("log/a");
    }

    @Test
    void anotherFormatOrMigrationIsRefused() throws Exception {
        Archive archive = backUp(objects);
        String manifest = Files.readString(archive.resolve("manifest.json"));
        rewrite(archive, manifest.replace("\"version\": \"900\"", "\"version\": \"902\""));
        assertThatThrownBy(() -> restore(archive, newDatabase(), newStore)).hasMessageContaining("migration 902");
        rewrite(archive, manifest.replaceFirst("\"checksum\": -?\\d+", "\"checksum\": 1"));
        assertThatThrownBy(() -> restore(archive, newDatabase(), newStore)).hasMessageContaining("migration 001");
        rewrite(archive, "{\"format\": 2}");
        assertThatThrownBy(archive::manifest).hasMessageContaining("has format 2");
        assertThat(newStore.isEmpty()).isTrue();
    }

    private static void rewrite(Archive archive, String manifest) throws IOException {
        Files.delete(archive.resolve("manifest.json"));
        Manifest.Entry entry = archive.write("manifest.json", out -> out.write(manifest.getBytes(UTF_8)));
        Files.writeString(archive.resolve("manifest.sha256"), entry.line());
    }

    private Archive backUp(ObjectStore store) throws IOException {
        return new Backup(source, store, shelf, PIN_TERM).run();
    }

    private static void restore(Archive archive, Login database, ObjectStore store) throws IOException {
        new Restore(archive, archive.manifest()).into(database, store, () -> {});
    }

    /** The store, with a step before each call of one method. */
    private static ObjectStore before(String name, ObjectStore store, Callable<?> step) {
        return Reflection.newProxy(ObjectStore.class, (_, method, arguments) -> {
            if (method.getName().equals(name)) {
                step.call();
            }
            return method.invoke(store, arguments);
        });
    }

    private static Login newDatabase() throws SQLException {
        String name = "target" + DATABASES.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(source.jdbcUrl(), source.user(), source.password());
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        }
        return new Login(source.url().replace("messages", name), source.user(), source.password());
    }

    private static void execute(Login database, String statements) throws SQLException {
        try (Sql sql = new Sql(database)) {
            sql.execute(statements);
            sql.commit();
        }
    }

    private static List<String> query(Login database, String query) throws SQLException {
        try (Sql sql = new Sql(database)) {
            return sql.texts(query);
        }
    }
}
