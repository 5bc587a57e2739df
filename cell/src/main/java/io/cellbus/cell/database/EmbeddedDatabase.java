package io.cellbus.cell.database;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.cell.home.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * A durable PostgreSQL on loopback, with its data in DIR/postgres. Any thread may call it.
 *
 * <p>The caller must have the directory to itself: a server found running there is taken for an orphan and stopped.
 */
public final class EmbeddedDatabase implements AutoCloseable {
    private static final String USER = "cellbus";
    private static final String DATABASE = "messages";
    private static final String CLUSTER = "postgres";
    private static final String PASSWORD_FILE = "postgres.password";
    private static final String DRAFT_PREFIX = "postgres-draft-";
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(5);
    private static final int START_ATTEMPTS = 100;

    private final Postmaster postmaster;
    private final int port;
    private final String password;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile ProcessHandle server;

    private EmbeddedDatabase(Postmaster postmaster, int port, String password) throws IOException {
        this.postmaster = postmaster;
        this.port = port;
        this.password = password;
        this.server = launch(postmaster, port);
    }

    /** Starts on a free port. */
    public static EmbeddedDatabase start(Path dataDir) {
        return start(dataDir, 0);
    }

    /** Creates the database if it is missing, and recovers it if it was killed or left running. */
    public static EmbeddedDatabase start(Path dataDir, int port) {
        try {
            Path home = PrivateFiles.createDirectory(dataDir).toRealPath();
            Path cluster = home.resolve(CLUSTER);
            Path passwordFile = home.resolve(PASSWORD_FILE);
            Programs programs = Programs.installIn(home);
            if (Files.notExists(cluster)) {
                create(programs, home, passwordFile, cluster);
            }
            programs.account().own(cluster);
            String password = Files.readString(passwordFile).strip();
            return new EmbeddedDatabase(new Postmaster(programs, cluster), port == 0 ? freePort() : port, password);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    public static boolean existsIn(Path dataDir) {
        return Files.exists(dataDir.resolve(CLUSTER));
    }

    /** The database of the cell that runs in this directory, if it has one. */
    public static Optional<Login> runningIn(Path dataDir) throws IOException {
        Optional<Integer> port = Postmaster.portOf(dataDir.resolve(CLUSTER));
        return port.isEmpty()
                ? Optional.empty()
                : Optional.of(new Login(
                        urlAt(port.get()),
                        USER,
                        Files.readString(dataDir.resolve(PASSWORD_FILE)).strip()));
    }

    public Login login() {
        return new Login(url(), USER, password);
    }

    /** In the form that cellbus.db.url takes. */
    public String url() {
        return urlAt(port);
    }

    private static String urlAt(int port) {
        return "postgresql://127.0.0.1:" + port + "/" + DATABASE;
    }

    public String user() {
        return USER;
    }

    public String password() {
        return password;
    }

    public int port() {
        return port;
    }

    /** The postmaster's. */
    public long pid() {
        return server.pid();
    }

    /** From now until it is closed, starts the server again on the same port whenever it dies. */
    public void keepRunning(Consumer<String> report) {
        Thread.ofPlatform().daemon().name("database-keeper").start(() -> {
            Duration pause = PAUSE;
            while (!Uninterruptibles.awaitUninterruptibly(closed, pause)) {
                try {
                    revive(report);
                    pause = PAUSE;
                } catch (IOException e) {
                    report.accept(e.getMessage() + " Trying again.");
                    pause = PAUSE_AFTER_FAILURE;
                }
            }
        });
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        try {
            // Another instance may have taken the directory over since this one's server died.
            if (postmaster.serves(server)) {
                postmaster.stop();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private synchronized void revive(Consumer<String> report) throws IOException {
        if (closed.getCount() > 0 && !postmaster.serves(server)) {
            report.accept("The embedded database has stopped; starting it again.");
            server = launch(postmaster, port);
        }
    }

    private static ProcessHandle launch(Postmaster postmaster, int port) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return postmaster.start(port);
            } catch (IOException e) {
                // The children of a killed server take a moment to notice and leave.
                if (attempt == START_ATTEMPTS || !String.valueOf(e.getMessage()).contains("is still in use")) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(PAUSE);
            }
        }
    }

    /** The cluster gets its name only once it is whole, so an interrupted first start leaves only a draft. */
    private static void create(Programs programs, Path home, Path passwordFile, Path cluster) throws IOException {
        PrivateFiles.secret(passwordFile);
        // A new name each time, as the initdb of a killed cell may still be writing to the last one.
        Path draft = Files.createTempDirectory(home, DRAFT_PREFIX);
        programs.account().own(draft);
        programs.run(
                "initdb",
                "--pgdata=" + draft,
                "--username=" + USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums",
                "--no-instructions");
        programs.feed(
                "CREATE DATABASE " + DATABASE + "\n",
                "postgres",
                "--single",
                "-D",
                draft.toString(),
                "--exit_on_error=on",
                "postgres");
        PrivateFiles.rename(draft, cluster);
        try (DirectoryStream<Path> abandoned = Files.newDirectoryStream(home, DRAFT_PREFIX + "*")) {
            for (Path old : abandoned) {
                PrivateFiles.deleteTree(old);
            }
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
