package io.cellbus.fluxdb.objects;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A disk that keeps the least that POSIX allows: a file's bytes as of its last sync, and a directory's entries as of its
 * last sync. The real files under {@code mount} play the page cache. Any thread may call it.
 */
final class VolatileDisk implements DirectoryStore.Sync {
    private final Path mount;
    private final Map<Path, byte[]> syncedBytes = new HashMap<>();
    private final Map<Path, Set<Path>> syncedEntries = new HashMap<>();

    VolatileDisk(Path mount) {
        this.mount = mount;
    }

    @Override
    public synchronized void force(Path path, FileChannel channel) throws IOException {
        if (Files.isRegularFile(path)) {
            syncedBytes.put(path, Files.readAllBytes(path));
        } else if (path.startsWith(mount)) {
            try (var entries = Files.list(path)) {
                syncedEntries.put(path, entries.collect(Collectors.toSet()));
            }
        }
    }

    /** What the file would hold if the power failed now, or nothing if it would be gone. */
    synchronized Optional<byte[]> afterPowerCut(Path file) {
        for (Path entry = file; !entry.equals(mount); entry = entry.getParent()) {
            if (!syncedEntries.getOrDefault(entry.getParent(), Set.of()).contains(entry)) {
                return Optional.empty();
            }
        }
        return Optional.of(syncedBytes.getOrDefault(file, new byte[0]));
    }
}
