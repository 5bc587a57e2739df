package io.cellbus.cell.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalCellTest {
    private static final String URL = "http://127.0.0.1:7171";

    @TempDir
    Path parent;

    @Test
    void theAdminTokenGoesOnlyToTheRunningLocalCell() throws IOException {
        DataDirectory data = new DataDirectory(parent.resolve("data"));
        try (Closeable _ = data.claim()) {
            Target local = new Target(URL, PrivateFiles.secret(data.adminToken()));
            data.recordUrl(URL);
            assertThat(Target.resolve("", "", data)).isEqualTo(local);
            assertThat(Target.resolve("http://localhost:7171/", "", data)).isEqualTo(local);
            assertThat(Target.resolve("", "mine", data)).isEqualTo(new Target(URL, "mine"));
            assertThatThrownBy(() -> Target.resolve("http://127.0.0.1:7172", "", data))
                    .hasMessageContaining("CELLBUS_TOKEN");
        }
        // As a killed cell leaves it.
        data.recordUrl(URL);
        assertThatThrownBy(() -> Target.resolve("", "", data)).hasMessageContaining("No cell is running");
        assertThatThrownBy(() -> Target.resolve(URL, "", data)).hasMessageContaining("CELLBUS_TOKEN");
    }

    @Test
    void aDirectoryIsPrivateAndHasOneCell() throws IOException {
        DataDirectory data = new DataDirectory(Files.createDirectory(parent.resolve("data")));
        try (Closeable _ = data.claim()) {
            String token = PrivateFiles.secret(data.adminToken());
            assertThat(PrivateFiles.secret(data.adminToken())).isEqualTo(token).hasSize(64);
            assertThat(mode(data.path())).isEqualTo("rwx------");
            assertThat(mode(data.adminToken())).isEqualTo("rw-------");
            assertThatThrownBy(data::claim).hasMessageContaining("in use by another cell");
        }
    }

    @Test
    void anotherFormatIsRefused() throws IOException {
        Files.writeString(parent.resolve("format"), "2\n");
        assertThatThrownBy(new DataDirectory(parent)::claim).hasMessageContaining("has format 2");
    }

    @Test
    void anotherProgramsFilesAreLeftAlone() throws IOException {
        Files.createDirectory(parent.resolve("objects"));
        assertThatThrownBy(new DataDirectory(parent)::claim).hasMessageContaining("other than a cell");
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
