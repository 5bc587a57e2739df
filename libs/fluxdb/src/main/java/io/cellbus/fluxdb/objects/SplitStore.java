package io.cellbus.fluxdb.objects;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;

/**
 * Sends cold objects to a store of their own. Those written before it was set up stay in the main store, so reads and
 * deletes look there too. Any thread may call it.
 */
record SplitStore(ObjectStore main, ObjectStore cold) implements ObjectStore {
    private static final String COLD_PREFIX = "cold/";

    private interface Read<T> {
        T from(ObjectStore store) throws IOException;
    }

    @Override
    public void put(String name, List<ByteBuffer> parts) throws IOException {
        (isCold(name) ? cold : main).put(name, parts);
    }

    @Override
    public byte[] read(String name, long position, int length) throws IOException {
        return find(name, store -> store.read(name, position, length));
    }

    @Override
    public InputStream open(String name) throws IOException {
        return find(name, store -> store.open(name));
    }

    @Override
    public void delete(String name) throws IOException {
        if (isCold(name)) {
            cold.delete(name);
        }
        main.delete(name);
    }

    @Override
    public boolean isEmpty() throws IOException {
        return main.isEmpty() && cold.isEmpty();
    }

    @Override
    public int worthwhileBytes() {
        return main.worthwhileBytes();
    }

    @Override
    public void close() {
        try (main) {
            cold.close();
        }
    }

    @Override
    public String toString() {
        return main + ", with cold objects in " + cold;
    }

    private <T> T find(String name, Read<T> read) throws IOException {
        try {
            return read.from(isCold(name) ? cold : main);
        } catch (NoSuchFileException e) {
            if (!isCold(name)) {
                throw e;
            }
            return read.from(main);
        }
    }

    private static boolean isCold(String name) {
        return name.startsWith(COLD_PREFIX);
    }
}
