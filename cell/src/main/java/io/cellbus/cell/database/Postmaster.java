package io.cellbus.cell.database;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The server process of one cluster directory, whoever started it. */
record Postmaster(Programs programs, Path cluster) {
    private static final String PID_FILE = "postmaster.pid";
    private static final int LINES_BEFORE_PORT = 3;
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration STOP_TIME = Duration.ofSeconds(30);

    private static final String SETTINGS = String.join(
            " -c ",
            "",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "fsync=on",
            "synchronous_commit=on",
            "shared_buffers=512MB",
            "max_wal_size=4GB",
            "wal_buffers=64MB",
            "jit=off",
            "timezone=UTC",
            "log_checkpoints=off");

    /** Returns once the server accepts connections, which after a crash is when it has replayed its log. */
    ProcessHandle start(int port) throws IOException {
        if (find().isPresent()) {
            stop();
        }
        // PostgreSQL would take a zombie, or a stranger with the same id, for a running server. It still refuses
        // to start while any process holds the cluster's shared memory.
        Files.deleteIfExists(pidFile());
        // pg_ctl gives the server a session of its own, so Ctrl-C does not reach it before the cell has stopped.
        programs.run("pg_ctl", "start", "-D", cluster.toString(), "-s", "-t", "3600", "-o", "-p " + port + SETTINGS);
        return find().orElseThrow(() -> new IOException("The embedded PostgreSQL ended. See " + programs.log() + "."));
    }

    void stop() throws IOException {
        Optional<ProcessHandle> found = find();
        if (found.isEmpty()) {
            return;
        }
        ProcessHandle server = found.get();
        try {
            // A fast shutdown: it ends the sessions and writes a checkpoint.
            programs.run("pg_ctl", "kill", "INT", Long.toString(server.pid()));
        } catch (IOException e) {
            if (serves(server)) {
                throw e;
            }
        }
        if (!awaitEnd(server)) {
            // The write-ahead log makes this safe.
            server.destroyForcibly();
            if (!awaitEnd(server)) {
                throw new IOException("The embedded PostgreSQL, process " + server.pid() + ", does not stop.");
            }
        }
    }

    /** Only a live process that was started from this data directory on this cluster; a zombie has no command. */
    boolean serves(ProcessHandle process) {
        return process.info()
                .commandLine()
                .filter(line -> line.startsWith(cluster + "-programs/") && line.contains(" -D " + cluster + " -p "))
                .isPresent();
    }

    static Optional<Integer> portOf(Path cluster) throws IOException {
        try {
            return Files.readAllLines(cluster.resolve(PID_FILE), ISO_8859_1).stream()
                    .skip(LINES_BEFORE_PORT)
                    .findFirst()
                    .map(Ints::tryParse);
        } catch (NoSuchFileException stopped) {
            return Optional.empty();
        }
    }

    private Optional<ProcessHandle> find() throws IOException {
        try {
            return Files.readString(pidFile(), ISO_8859_1)
                    .lines()
                    .findFirst()
                    .map(Longs::tryParse)
                    .filter(pid -> pid > 0)
                    .flatMap(ProcessHandle::of)
                    .filter(this::serves);
        } catch (NoSuchFileException stopped) {
            return Optional.empty();
        }
    }

    private boolean awaitEnd(ProcessHandle server) {
        for (long polls = STOP_TIME.dividedBy(POLL); polls > 0 && serves(server); polls--) {
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
        return !serves(server);
    }

    private Path pidFile() {
        return cluster.resolve(PID_FILE);
    }
}
