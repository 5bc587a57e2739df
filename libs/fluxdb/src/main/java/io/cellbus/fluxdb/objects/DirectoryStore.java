package io.cellbus.fluxdb.objects;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Keeps each object as a file under one directory. A put returns once the file's bytes, and every directory entry on
 * the way to it, would survive a power cut. Any thread may call it.
 */
public final class DirectoryStore implements ObjectStore {
    /** Makes an open file or directory durable. Tests replace it to learn what a power cut would keep. */
    interface Sync {
        void force(Path path, FileChannel channel) throws IOException;
    }

    /**
     * The kernel needs bytes off the heap, and the JDK would keep a copy as large as the largest call for each thread.
     * Chunks bound that memory.
     */
    private static final int READ_CHUNK_BYTES = 256 * 1024;

    private static final int WRITE_CHUNK_BYTES = 2 * 1024 * 1024;

    /** Large objects bypass the page cache: filling it costs more CPU than all the rest of a bulk publish. */
    private static final int MIN_DIRECT_BYTES = 512 * 1024;

    private static final int BLOCK_BYTES = 4096;

    /** Others refuse direct writes, or gain nothing from them. */
    private static final Set<String> DIRECT_FILE_SYSTEMS = Set.of("ext4", "xfs");

    private static final int MAX_REMEMBERED_DIRECTORIES = 16 * 1024;

    private final Path root;
    private final Sync sync;
    private final boolean takesDirectWrites;

    /** Directories that this process made durable. One that merely exists may be the unsynced work of another put. */
    private final Set<Path> durableDirectories = ConcurrentHashMap.newKeySet();

    /** Grows to one chunk for each put that is copying at the same moment. */
    private final Queue<ByteBuffer> idleChunks = new ConcurrentLinkedQueue<>();

    /** Creates {@code root} if it is missing. */
    public DirectoryStore(Path root) throws IOException {
        this(root, (path, channel) -> channel.force(true));
    }

    DirectoryStore(Path root, Sync sync) throws IOException {
        this.root = Files.createDirectories(root).toRealPath();
        this.sync = sync;
        FileStore disk = Files.getFileStore(this.root);
        this.takesDirectWrites = DIRECT_FILE_SYSTEMS.contains(disk.type()) && BLOCK_BYTES % disk.getBlockSize() == 0;
        if (!Files.isWritable(this.root)) {
            throw new IOException("Cannot write to the object store's directory " + root + ": fix its permissions");
        }
        // This process or a killed earlier one may have created any ancestor's entry, if it may write there.
        for (Path ancestor = this.root.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
            if (Files.isWritable(ancestor)) {
                syncDirectory(ancestor);
            }
        }
    }

    @Override
    public void put(String name, List<ByteBuffer> parts) throws IOException {
        Path file = resolve(name);
        makeDurable(parentOf(file));
        long size = parts.stream().mapToLong(ByteBuffer::remaining).sum();
        boolean direct = takesDirectWrites && size >= MIN_DIRECT_BYTES;
        FileChannel channel = direct
                ? FileChannel.open(file, CREATE_NEW, WRITE, ExtendedOpenOption.DIRECT)
                : FileChannel.open(file, CREATE_NEW, WRITE);
        try (channel) {
            write(parts, channel, direct ? BLOCK_BYTES : 1);
            if (direct) {
                channel.truncate(size);
            }
            sync.force(file, channel);
        } catch (IOException e) {
            // A full disk is the usual cause, so give the space back.
            Files.deleteIfExists(file);
            throw new IOException("Cannot write " + file + ": " + e, e);
        }
        syncDirectory(parentOf(file));
    }

    @Override
    public byte[] read(String name, long position, int length) throws IOException {
        ObjectRules.checkRange(name, position, length);
        try (FileChannel channel = FileChannel.open(resolve(name), READ)) {
            byte[] bytes = new byte[length];
            for (int done = 0; done < length; ) {
                ByteBuffer next = ByteBuffer.wrap(bytes, done, Math.min(READ_CHUNK_BYTES, length - done));
                int count = channel.read(next, position + done);
                if (count < 0) {
                    throw ObjectRules.tooShort(name, position, length);
                }
                done += count;
            }
            return bytes;
        }
    }

    @Override
    public InputStream open(String name) throws IOException {
        return Files.newInputStream(resolve(name));
    }

    @Override
    public void delete(String name) throws IOException {
        Path file = resolve(name);
        // It is no object, and puts rely on the directories that they have made.
        if (Files.isDirectory(file)) {
            return;
        }
        // The caller forgets the name next, so a file that came back after a power cut would stay for ever.
        if (Files.deleteIfExists(file) || Files.isDirectory(parentOf(file))) {
            syncDirectory(parentOf(file));
        }
    }

    @Override
    public boolean isEmpty() throws IOException {
        return holdsNoFile(root);
    }

    @Override
    public int worthwhileBytes() {
        return 128 * 1024;
    }

    @Override
    public void close() {
        idleChunks.clear();
    }

    @Override
    public String toString() {
        return "directory " + root;
    }

    private static boolean holdsNoFile(Path directory) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                // A volume has this at its top, and only root may look inside.
                if (!entry.endsWith("lost+found") && !(Files.isDirectory(entry) && holdsNoFile(entry))) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Pads what it writes to a multiple of {@code alignment}. */
    private void write(List<ByteBuffer> parts, FileChannel channel, int alignment) throws IOException {
        ByteBuffer chunk = Objects.requireNonNullElseGet(idleChunks.poll(), DirectoryStore::newChunk);
        try {
            for (ByteBuffer part : parts) {
                for (int from = part.position(); from < part.limit(); ) {
                    int count = Math.min(chunk.remaining(), part.limit() - from);
                    chunk.put(part.slice(from, count));
                    from += count;
                    if (!chunk.hasRemaining()) {
                        drain(chunk, channel);
                    }
                }
            }
            chunk.put(new byte[Math.floorMod(-chunk.position(), alignment)]);
            drain(chunk, channel);
        } finally {
            idleChunks.add(chunk.clear());
        }
    }

    private static ByteBuffer newChunk() {
        return ByteBuffer.allocateDirect(WRITE_CHUNK_BYTES + BLOCK_BYTES)
                .alignedSlice(BLOCK_BYTES)
                .slice(0, WRITE_CHUNK_BYTES);
    }

    private static void drain(ByteBuffer chunk, FileChannel channel) throws IOException {
        chunk.flip();
        while (chunk.hasRemaining()) {
            channel.write(chunk);
        }
        chunk.clear();
    }

    private void makeDurable(Path directory) throws IOException {
        if (directory.equals(root) || durableDirectories.contains(directory)) {
            return;
        }
        makeDurable(parentOf(directory));
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException _) {
            // Whoever made it may not have synced it yet.
        }
        syncDirectory(parentOf(directory));
        if (durableDirectories.size() >= MAX_REMEMBERED_DIRECTORIES) {
            durableDirectories.clear();
        }
        durableDirectories.add(directory);
    }

    private void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            sync.force(directory, channel);
        }
    }

    private Path resolve(String name) {
        return root.resolve(ObjectRules.checkName(name));
    }

    private static Path parentOf(Path path) {
        return Objects.requireNonNull(path.getParent());
    }
}
