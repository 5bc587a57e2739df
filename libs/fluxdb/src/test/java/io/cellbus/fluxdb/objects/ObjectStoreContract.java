package io.cellbus.fluxdb.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link ObjectStore} must do. */
abstract class ObjectStoreContract {
    final String name = "log/3f/" + UUID.randomUUID();
    ObjectStore store;

    /** Each call within a test opens the same objects. */
    abstract ObjectStore open() throws IOException;

    @BeforeEach
    void openStore() throws IOException {
        store = open();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    @Test
    void joinsTheRemainingBytesOfItsPartsAndLeavesThemUnread() throws IOException {
        List<ByteBuffer> parts = List.of(
                text("..one..").position(2).limit(5),
                text(""),
                text("..two..").slice(2, 3),
                text("three").asReadOnlyBuffer());

        store.put(name, parts);

        assertThat(store.read(name, 0, 11)).asString(UTF_8).isEqualTo("onetwothree");
        assertThat(parts).extracting(ByteBuffer::remaining).containsExactly(3, 0, 3, 5);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 65_536, 262_143, 262_144, 262_145, 524_289, 2_097_152, 2_097_153, 33 * 1024 * 1024})
    void readsAnyRangeOfAnObjectCutIntoAnyParts(int size) throws IOException {
        Random random = new Random(size);
        byte[] bytes = randomBytes(size, size);
        List<ByteBuffer> parts = new ArrayList<>();
        for (int from = 0; from < size; from += parts.getLast().remaining()) {
            parts.add(ByteBuffer.wrap(bytes, from, Math.min(size - from, 1 + random.nextInt(1 << random.nextInt(22)))));
        }

        store.put(name, parts);

        assertThat(Arrays.mismatch(store.read(name, 0, size), bytes)).isNegative();
        for (int i = 0; i < 10; i++) {
            int from = random.nextInt(size);
            int to = from + 1 + random.nextInt(Math.min(size - from, 600_000));
            assertThat(store.read(name, from, to - from)).isEqualTo(Arrays.copyOfRange(bytes, from, to));
        }
    }

    @Test
    void streamsAWholeObject() throws IOException {
        byte[] bytes = randomBytes(1, 700_000);
        store.put(
                name, List.of(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip()));

        try (InputStream whole = store.open(name)) {
            assertThat(whole.readAllBytes()).isEqualTo(bytes);
        }
        assertThat(store.isEmpty()).isFalse();
        assertThatThrownBy(() -> store.open(name + "-next")).isInstanceOf(NoSuchFileException.class);
    }

    @Test
    void keepsObjectsForTheNextProcess() throws IOException {
        store.put(name, List.of(text("kept")));
        store.close();

        store = open();

        assertThat(store.read(name, 0, 4)).asString(UTF_8).isEqualTo("kept");
    }

    @Test
    void namesAMissingObject() {
        assertThatThrownBy(() -> store.read(name, 0, 1))
                .isInstanceOf(NoSuchFileException.class)
                .hasMessageContaining(name);
    }

    @ParameterizedTest
    @CsvSource({"four, 0, 5", "four, 3, 2", "four, 4, 1", "four, 5000000000, 1", "'', 0, 1"})
    void namesAnObjectThatIsTooShort(String content, long position, int length) throws IOException {
        store.put(name, List.of(text(content)));

        assertThatThrownBy(() -> store.read(name, position, length))
                .isInstanceOf(EOFException.class)
                .hasMessageContaining(name);
    }

    @Test
    void deletesOneObjectAndIgnoresAMissingOne() throws IOException {
        store.put(name, List.of(text("gone")));
        store.put(name + "-next", List.of(text("kept")));

        store.delete(name);
        store.delete(name);
        store.delete("never/written/here");

        assertThatThrownBy(() -> store.read(name, 0, 1)).isInstanceOf(NoSuchFileException.class);
        assertThat(store.read(name + "-next", 0, 4)).asString(UTF_8).isEqualTo("kept");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", ".", "..", "../out", "log/../../out", "log/..", "/out", "log//a", "log/", "a\\b", "a\n"})
    void refusesAMalformedName(String malformed) {
        assertThatIllegalArgumentException().isThrownBy(() -> store.put(malformed, List.of(text("x"))));
        assertThatIllegalArgumentException().isThrownBy(() -> store.read(malformed, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> store.delete(malformed));
    }

    @ParameterizedTest
    @CsvSource({"-1, 1", "0, 0", "0, -1"})
    void refusesAMalformedRange(long position, int length) {
        assertThatIllegalArgumentException().isThrownBy(() -> store.read(name, position, length));
    }

    @Test
    void keepsConcurrentWritesApart() throws Exception {
        int size = 300_000;
        List<Future<byte[]>> readBack = new ArrayList<>();
        try (var threads = Executors.newFixedThreadPool(16)) {
            for (int i = 0; i < 48; i++) {
                String object = name + "/" + i % 3 + "/" + i;
                ByteBuffer bytes = ByteBuffer.wrap(randomBytes(i, size));
                readBack.add(threads.submit(() -> {
                    store.put(object, List.of(bytes));
                    return store.read(object, 0, size);
                }));
            }
        }
        for (int i = 0; i < readBack.size(); i++) {
            assertThat(readBack.get(i).get()).isEqualTo(randomBytes(i, size));
        }
    }

    static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    static byte[] randomBytes(long seed, int size) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
