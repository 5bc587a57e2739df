package io.cellbus.fluxdb.objects;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Holds the bulk of the data as immutable objects. Every call blocks, and any thread may make one.
 *
 * <p>A name looks like {@code log/3f/9a0c}: segments of letters, digits, '.', '_' and '-'. It is written once and never
 * reused.
 */
public interface ObjectStore extends AutoCloseable {
    /**
     * Stores the remaining bytes of these buffers as one object, which is on stable storage when the call returns.
     * The buffers' positions do not move. A put that is cut off may leave part of the object under its name, and
     * nothing under any other, so deleting the name collects it.
     */
    void put(String name, List<ByteBuffer> parts) throws IOException;

    /**
     * Returns exactly {@code length} bytes, which must be at least one.
     *
     * @throws java.nio.file.NoSuchFileException if there is no such object
     * @throws java.io.EOFException if the object ends too early
     */
    byte[] read(String name, long position, int length) throws IOException;

    /**
     * Streams a whole object.
     *
     * @throws java.nio.file.NoSuchFileException if there is no such object
     */
    InputStream open(String name) throws IOException;

    /** Removes the object if it exists. */
    void delete(String name) throws IOException;

    /** Whether it holds no object at all. */
    boolean isEmpty() throws IOException;

    /** The smallest write that is cheaper here than in the database. */
    int worthwhileBytes();

    @Override
    void close();
}
