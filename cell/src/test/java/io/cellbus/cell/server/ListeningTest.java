package io.cellbus.cell.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.cell.home.Settings;
import io.cellbus.cell.server.TlsIdentity.Origin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListeningTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final List<String> NAMES = List.of("cell.example", "127.0.0.1");

    @Test
    void theCellsDefaultPortWinsOverItsServices() {
        assertThat(Settings.load().config().getConfigValue("cellbus.port"))
                .extracting(ConfigValue::getValue, ConfigValue::getSourceOrdinal)
                .containsExactly("7070", 251);
    }

    @ParameterizedTest
    @CsvSource({
        "0.0.0.0, 0.0.0.0:7443",
        ":9000, 0.0.0.0:9000",
        "https://Cell.example:1/, cell.example:1",
        "::1, [::1]:7443",
        "[::]:8, [::]:8"
    })
    void readsAddresses(String given, String expected) {
        assertThat(ListenAddress.parse(given)).hasToString(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://0.0.0.0:80", "7443", "", "host:port", "host:70000", "a b", "tcp://host"})
    void refusesOtherText(String given) {
        assertThatThrownBy(() -> ListenAddress.parse(given)).hasMessageStartingWith("--listen");
    }

    @Test
    void aBusyPortNamesTheOptionToChange() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> new ListenAddress("127.0.0.1", busy.getLocalPort()).requireFree("--port"))
                    .hasMessageContainingAll("in use", "--port");
        }
    }

    @Test
    void aCertificateLastsUntilANameIsMissingOrItsEndNears(@TempDir Path directory) throws IOException {
        TlsIdentity first = TlsIdentity.selfSigned(directory, NAMES, NOW);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(first.key())))
                .isEqualTo("rw-------");
        assertThat(TlsIdentity.selfSigned(directory, NAMES, NOW.plus(Duration.ofDays(700)))
                        .origin())
                .isEqualTo(Origin.KEPT);
        assertThat(TlsIdentity.selfSigned(directory, List.of("other.example"), NOW)
                        .origin())
                .isEqualTo(Origin.GENERATED);
        assertThat(TlsIdentity.selfSigned(directory, List.of("other.example"), NOW.plus(Duration.ofDays(800)))
                        .origin())
                .isEqualTo(Origin.GENERATED);
    }

    @Test
    void swappedFilesAreRefused(@TempDir Path directory) throws IOException {
        TlsIdentity good = TlsIdentity.selfSigned(directory, NAMES, NOW);
        assertThat(TlsIdentity.supplied(good.certificate(), good.key()).origin())
                .isEqualTo(Origin.SUPPLIED);
        assertThatThrownBy(() -> TlsIdentity.supplied(good.key(), good.key()))
                .hasMessageContaining("not a certificate");
        assertThatThrownBy(() -> TlsIdentity.supplied(good.certificate(), good.certificate()))
                .hasMessageContaining("private key");
    }
}
