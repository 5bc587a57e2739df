package io.cellbus.cell.backup;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cellbus.api.Reason;
import io.cellbus.cell.home.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A directory of backups. One is written as a draft, and is named for its time only once it is whole. */
record Shelf(Path directory) {
    private static final DateTimeFormatter NAME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);
    private static final Pattern NAMED = Pattern.compile("\\d{8}T\\d{6}\\.\\d{3}Z");

    /** The backup that the path is, or else the latest one in it. */
    static Archive find(Path path) throws IOException {
        Archive named = new Archive(path);
        return named.exists()
                ? named
                : new Shelf(path)
                        .latest()
                        .orElseThrow(() -> Reason.NOT_FOUND.because("There is no complete backup in " + path + "."));
    }

    Optional<Archive> latest() throws IOException {
        if (!Files.isDirectory(directory)) {
            return Optional.empty();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry ->
                            NAMED.matcher(String.valueOf(entry.getFileName())).matches())
                    .max(Comparator.naturalOrder())
                    .map(Archive::new);
        }
    }

    Archive draft() {
        return new Archive(directory.resolve(".cellbus-incomplete"));
    }

    /** Starts an empty draft and keeps other backups out. Closing the result removes a draft that was not kept. */
    Closeable claim() throws IOException {
        if (new Archive(directory).exists()) {
            throw Reason.INVALID_ARGUMENT.because(directory + " is a backup itself. Give the directory above it.");
        }
        PrivateFiles.createDirectory(directory);
        FileChannel lock =
                FileChannel.open(directory.resolve(".cellbus-lock"), Set.of(CREATE, WRITE), PrivateFiles.PRIVATE_FILE);
        try {
            if (lock.tryLock() == null) {
                throw Reason.ALREADY_EXISTS.because("Another backup into " + directory + " is running. Wait for it.");
            }
            PrivateFiles.deleteTree(draft().directory());
            PrivateFiles.createDirectory(draft().directory());
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
        return () -> {
            try (lock) {
                PrivateFiles.deleteTree(draft().directory());
            }
        };
    }

    Archive keepDraft(Instant began) throws IOException {
        Archive kept = new Archive(directory.resolve(NAME.format(began)));
        PrivateFiles.rename(draft().directory(), kept.directory());
        return kept;
    }
}
