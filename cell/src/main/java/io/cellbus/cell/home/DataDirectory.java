package io.cellbus.cell.home;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.Reason;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Where a local cell keeps everything, and where client commands find it. */
public record DataDirectory(Path path) {
    private static final String FORMAT = "1";
    private static final int LOCK_ATTEMPTS = 20;
    private static final Duration LOCK_PAUSE = Duration.ofMillis(50);

    public DataDirectory {
        path = path.toAbsolutePath();
    }

    public Path adminToken() {
        return path.resolve("admin.token");
    }

    public Path objects() {
        return path.resolve("objects");
    }

    public KeyFile keys() {
        return new KeyFile(path.resolve("secrets.keys"));
    }

    /** The keys that only earlier backups need. */
    public KeyFile retiredKeys() {
        return new KeyFile(path.resolve("secrets.retired"));
    }

    public Path tls() {
        return path.resolve("tls");
    }

    private Path format() {
        return path.resolve("format");
    }

    private Path lock() {
        return path.resolve("lock");
    }

    private Path url() {
        return path.resolve("url");
    }

    /** Prepares the directory and keeps other cells out of it, until the result is closed or the process dies. */
    public Closeable claim() throws IOException {
        if (Files.notExists(format())) {
            adopt();
        }
        FileChannel lock = FileChannel.open(lock(), CREATE, WRITE);
        try {
            acquire(lock);
            Files.deleteIfExists(url());
            requireFormat();
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
        return () -> {
            try (lock) {
                Files.deleteIfExists(url());
            }
        };
    }

    public void recordUrl(String url) throws IOException {
        PrivateFiles.write(url(), url + "\n");
    }

    /** The URL of the cell that runs here now. A killed cell's does not count: anyone may have its port since. */
    public Optional<String> runningUrl() throws IOException {
        if (Files.notExists(url())) {
            return Optional.empty();
        }
        try (FileChannel lock = FileChannel.open(lock())) {
            return tryLock(lock, true)
                    ? Optional.empty()
                    : Optional.of(Files.readString(url()).strip());
        }
    }

    private void adopt() throws IOException {
        PrivateFiles.createDirectory(path);
        try (Stream<Path> entries = Files.list(path)) {
            // One that holds other files keeps its mode, as others may rely on it. Our own files are private.
            if (entries.findAny().isEmpty()) {
                Files.setPosixFilePermissions(path, PrivateFiles.OWNER_ONLY);
            }
        }
        if (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_WRITE)) {
            throw Reason.INVALID_ARGUMENT.because("Any user can write to " + path + ". Give --data a new directory.");
        }
        if (Stream.of("postgres", "objects", "tls", "url").map(path::resolve).anyMatch(Files::exists)) {
            throw Reason.INVALID_ARGUMENT.because(
                    path + " holds files of something other than a cell. Give --data a new directory.");
        }
    }

    private void acquire(FileChannel lock) throws IOException {
        // A client command holds the lock for an instant, to see whether a cell runs.
        for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
            if (tryLock(lock, false)) {
                return;
            }
            Uninterruptibles.sleepUninterruptibly(LOCK_PAUSE);
        }
        throw Reason.ALREADY_EXISTS.because(
                "The data directory " + path + " is in use by another cell. Stop that one, or give another --data.");
    }

    private static boolean tryLock(FileChannel lock, boolean shared) throws IOException {
        try {
            return lock.tryLock(0, Long.MAX_VALUE, shared) != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    private void requireFormat() throws IOException {
        if (Files.notExists(format())) {
            PrivateFiles.write(format(), FORMAT + "\n");
        }
        String found = Files.readString(format()).strip();
        if (!found.equals(FORMAT)) {
            throw Reason.INVALID_ARGUMENT.because("The data directory " + path + " has format " + found
                    + ", and this Cellbus reads format " + FORMAT + ". Use the version of Cellbus that wrote it.");
        }
    }
}
