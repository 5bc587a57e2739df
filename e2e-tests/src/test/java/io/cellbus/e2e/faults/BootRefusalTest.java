package io.cellbus.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Settings that would lose or expose messages stop the boot. */
class BootRefusalTest {
    @TempDir
    Path directory;

    @AutoClose
    Deployment deployment;

    @BeforeEach
    void startDatabase() {
        deployment = new Deployment(directory);
    }

    @Test
    void clearTextOffLoopback() {
        assertThat(deployment
                        .service()
                        .with(Map.of("QUARKUS_HTTP_HOST", "0.0.0.0"))
                        .launch()
                        .fails())
                .containsIgnoringCase("loopback")
                .doesNotContain("Listening on");
    }

    @Test
    void aDatabaseWithFsyncOff() throws IOException {
        deployment.stopDatabase();
        // The embedded database gets fsync=on on its command line, which only a later argument overrides.
        Path postgres = Disk.filesUnder(directory).stream()
                .filter(file -> file.endsWith("bin/postgres"))
                .collect(MoreCollectors.onlyElement());
        Files.move(postgres, postgres.resolveSibling("postgres.real"));
        Files.writeString(postgres, "#!/bin/sh\nexec \"$0.real\" \"$@\" -c fsync=off\n");
        Files.setPosixFilePermissions(postgres, PosixFilePermissions.fromString("rwxr-xr-x"));
        deployment.startDatabase();

        assertThat(deployment.service().launch().fails()).contains("fsync");
    }
}
