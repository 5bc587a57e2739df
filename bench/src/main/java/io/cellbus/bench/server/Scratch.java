package io.cellbus.bench.server;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.cellbus.bench.driver.Driver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A directory and the processes that work in it. Closing it, or Ctrl-C, stops them and removes it. Thread-safe. */
public final class Scratch implements AutoCloseable {
    /** Paths are relative to the repository, where scripts/bench starts the harness. */
    public static final Path TARGET = Path.of("bench", "target").toAbsolutePath();

    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final int STOP_SECONDS = 30;

    private final String name;
    private final Path directory;
    private final Deque<Process> processes = new ArrayDeque<>();
    private boolean closed;

    /** The name is that of its log in bench/target/logs, which outlives it. */
    public Scratch(String name) throws IOException {
        this.name = name;
        this.directory = TARGET.resolve("scratch-" + ProcessHandle.current().pid() + "-" + name);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Files.createDirectory(directory);
        Files.createDirectories(log().getParent());
        Files.deleteIfExists(log());
    }

    public Path resolve(String file) {
        return directory.resolve(file);
    }

    public synchronized Process start(ProcessBuilder builder) throws IOException {
        if (closed) {
            throw new IOException("The benchmark is stopping.");
        }
        Process process = builder.start();
        processes.push(process);
        return process;
    }

    Process startLogged(ProcessBuilder builder) throws IOException {
        return start(
                builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile())));
    }

    /** Starts a server and waits until the probe passes. An IOException from the probe means "not yet". */
    Process serve(ProcessBuilder builder, Callable<Boolean> probe) throws Exception {
        Process process = startLogged(builder);
        long deadline = System.nanoTime() + Driver.PATIENCE.toNanos();
        while (!passes(probe)) {
            if (process.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                throw failedToStart();
            }
        }
        return process;
    }

    /** Starts a server and waits until it takes connections. */
    void serve(ProcessBuilder builder, int port) throws Exception {
        serve(builder, () -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return socket.isConnected();
            }
        });
    }

    IOException failedToStart() {
        return new IOException("The server did not start; see " + log() + ".");
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            for (Process process : processes) {
                stop(process.toHandle());
            }
            stopOrphanedDatabase();
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** PostgreSQL detaches from the cell that starts it, and so outlives one that crashed. */
    private void stopOrphanedDatabase() throws IOException {
        try (Stream<Path> pidFiles = Files.find(directory, 4, (path, _) -> path.endsWith("postmaster.pid"))) {
            for (Path pidFile : pidFiles.toList()) {
                ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).getFirst()))
                        .filter(process ->
                                process.info().commandLine().orElse("").contains(directory.toString()))
                        .ifPresent(Scratch::stop);
            }
        }
    }

    private static void stop(ProcessHandle process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private static boolean passes(Callable<Boolean> probe) throws Exception {
        try {
            return probe.call();
        } catch (IOException notYet) {
            return false;
        }
    }

    private Path log() {
        return TARGET.resolve("logs").resolve(name + ".log");
    }
}
