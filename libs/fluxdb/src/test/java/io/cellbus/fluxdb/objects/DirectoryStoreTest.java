package io.cellbus.fluxdb.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryStoreTest extends ObjectStoreContract {
    @TempDir
    Path scratch;

    @Override
    ObjectStore open() throws IOException {
        return new DirectoryStore(root());
    }

    private Path root() throws IOException {
        return scratch.toRealPath().resolve("data/objects");
    }

    @Test
    void neverOverwrites() throws IOException {
        store.put(name, List.of(text("first")));

        assertThatThrownBy(() -> store.put(name, List.of(text("again"))))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(store.read(name, 0, 5)).asString(UTF_8).isEqualTo("first");
    }

    @Test
    void leavesNoFileBehindAFailedWrite() throws IOException {
        DirectoryStore.Sync fullDisk = (path, channel) -> {
            if (Files.isRegularFile(path)) {
                throw new IOException("No space left on device");
            }
        };
        try (var failing = new DirectoryStore(root(), fullDisk)) {
            assertThatIOException()
                    .isThrownBy(() -> failing.put(name, List.of(text("lost"))))
                    .withMessageContainingAll(name, "No space left");
        }
        assertThat(root().resolve(name)).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 600_000})
    void deletingItsNameCollectsAllThatAKilledPutLeft(int size) throws IOException {
        DirectoryStore.Sync kill = (path, channel) -> {
            if (Files.isRegularFile(path)) {
                throw new InternalError("killed");
            }
        };
        try (var killed = new DirectoryStore(root(), kill)) {
            assertThatThrownBy(() -> killed.put(name, List.of(ByteBuffer.allocate(size))))
                    .hasMessage("killed");
        }
        assertThat(store.isEmpty()).isFalse();

        store.delete(name);

        assertThat(store.isEmpty()).isTrue();
    }

    @Test
    void neverDeletesADirectoryThatPutsRelyOn() throws IOException {
        store.put(name, List.of(text("gone")));
        store.delete(name);
        store.delete("log/3f");

        store.put(name + "-next", List.of(text("kept")));

        assertThat(root().resolve(name + "-next")).hasContent("kept");
    }

    /** {@link PowerCutTest} replaces the sync, so this test watches the real one. */
    @Test
    void forcesTheFileAndEachNewEntryToTheDisk() throws IOException {
        Path events = scratch.resolve("events.jfr");
        try (var recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            store.put("log/3f/a", List.of(text("a")));
            store.put("log/3f/b", List.of(text("b")));
            recording.stop();
            recording.dump(events);
        }

        Path root = root();
        assertThat(RecordingFile.readAllEvents(events))
                .map(event -> root.relativize(Path.of(event.getString("path"))).toString())
                .containsExactlyInAnyOrder("", "log", "log/3f/a", "log/3f", "log/3f/b", "log/3f");
    }
}
