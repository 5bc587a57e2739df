package io.cellbus.cell.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The tests share one directory, whose parent is private and whose path has spaces. */
@Timeout(120)
class EmbeddedDatabaseTest {
    private static Path directory;

    @BeforeAll
    static void startOverTheRemainsOfAnInterruptedFirstStart(@TempDir Path parent) throws Exception {
        directory = parent.resolve("it's my data");
        Path draft = Files.createDirectories(directory.resolve("postgres-draft-1"));
        Files.writeString(draft.resolve("PG_VERSION"), "17");
        Files.createDirectories(directory.resolve("postgres-programs/new/bin"));
        try (EmbeddedDatabase database = EmbeddedDatabase.start(directory)) {
            query(database, "CREATE TABLE notes AS SELECT 'first' AS note");
        }
        assertThat(draft).doesNotExist();
    }

    @Test
    void isDurableAndPrivate() throws Exception {
        try (EmbeddedDatabase database = EmbeddedDatabase.start(directory)) {
            assertThat(query(database, "SHOW fsync")).isEqualTo("on");
            assertThat(query(database, "SHOW synchronous_commit")).isEqualTo("on");
            assertThat(query(database, "SHOW data_checksums")).isEqualTo("on");
            assertThat(query(database, "SHOW server_encoding")).isEqualTo("UTF8");
            assertThat(query(database, "SHOW listen_addresses")).isEqualTo("127.0.0.1");
            assertThat(query(database, "SHOW unix_socket_directories")).isEmpty();
            assertThat(query(database, "SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules"))
                    .isEqualTo("scram-sha-256");
            assertThatThrownBy(() -> DriverManager.getConnection("jdbc:" + database.url(), database.user(), "wrong"))
                    .hasMessageContaining("password authentication failed");
        }
        assertThat(pidFile()).doesNotExist();
    }

    @Test
    void takesOverFromAServerThatWasLeftRunning() throws Exception {
        try (EmbeddedDatabase orphan = EmbeddedDatabase.start(directory);
                EmbeddedDatabase next = EmbeddedDatabase.start(directory, orphan.port())) {
            assertThat(next.pid()).isNotEqualTo(orphan.pid());
            orphan.close();
            assertThat(query(next, "SELECT note FROM notes WHERE note = 'first'"))
                    .isEqualTo("first");
        }
    }

    @Test
    void keepsWhatWasCommittedBeforeAKill() throws Exception {
        try (EmbeddedDatabase killed = EmbeddedDatabase.start(directory)) {
            query(killed, "INSERT INTO notes VALUES ('before the kill')");
            ProcessHandle.of(killed.pid()).orElseThrow().destroyForcibly();
        }
        try (EmbeddedDatabase next = EmbeddedDatabase.start(directory)) {
            assertThat(query(next, "SELECT count(*) FROM notes WHERE note = 'before the kill'"))
                    .isEqualTo("1");
        }
    }

    @Test
    void leavesAloneAStrangerThatAStalePidFileNames() throws Exception {
        Process stranger = new ProcessBuilder("sleep", "100").start();
        try {
            startsDespitePid(stranger.pid());
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroyForcibly();
        }
    }

    @Test
    void startsWhenAStalePidFileNamesAZombie() throws Exception {
        Process neglectful = new ProcessBuilder("sh", "-c", "sleep 0.1 & echo $!; exec sleep 100").start();
        try {
            startsDespitePid(Long.parseLong(neglectful.inputReader().readLine()));
        } finally {
            neglectful.destroyForcibly();
        }
    }

    @Test
    void comesBackOnItsPortWhenKeptRunning() throws Exception {
        try (EmbeddedDatabase database = EmbeddedDatabase.start(directory)) {
            CountDownLatch noticed = new CountDownLatch(1);
            database.keepRunning(_ -> noticed.countDown());
            long first = database.pid();
            ProcessHandle.of(first).orElseThrow().destroyForcibly();
            noticed.await();
            while (database.pid() == first) {
                Thread.sleep(20);
            }
            assertThat(query(database, "SELECT note FROM notes WHERE note = 'first'"))
                    .isEqualTo("first");
        }
    }

    @Test
    void refusesAPathThatAShellWouldExpand(@TempDir Path parent) {
        assertThatThrownBy(() -> EmbeddedDatabase.start(parent.resolve("a$b")))
                .hasMessageContaining("Choose a directory without");
    }

    private static void startsDespitePid(long pid) throws IOException, SQLException {
        Files.writeString(pidFile(), pid + "\n" + directory.resolve("postgres") + "\n");
        try (EmbeddedDatabase database = EmbeddedDatabase.start(directory)) {
            assertThat(Files.readAllLines(pidFile()).getFirst()).isEqualTo(Long.toString(database.pid()));
            assertThat(query(database, "SELECT current_database()")).isEqualTo("messages");
        }
    }

    private static Path pidFile() {
        return directory.resolve("postgres/postmaster.pid");
    }

    private static String query(EmbeddedDatabase database, String sql) throws SQLException {
        try (Connection connection =
                        DriverManager.getConnection("jdbc:" + database.url(), database.user(), database.password());
                Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return "";
            }
            ResultSet rows = statement.getResultSet();
            rows.next();
            return rows.getString(1);
        }
    }
}
