package io.cellbus.e2e.command;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Certificate;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Grpc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of a local cell. Each test leaves it running. */
class UpTest {
    private static final Path EARTHQUAKES = Child.PROJECT.resolve("examples/earthquakes.ndjson");
    private static final String TLS_ADDRESS = "127.0.0.1:" + Child.freePort();

    @AutoClose
    static Cell cell;

    static Path data;

    @BeforeAll
    static void start(@TempDir Path directory) {
        data = directory.resolve("my data");
        cell = new Cell(data, Cell.QUICK_START);
        up();
    }

    private static void up() {
        cell.start("--listen", TLS_ADDRESS);
    }

    @Test
    void itSaysWhereItListensAndKeepsItsTokenPrivate() throws IOException {
        await("the welcome")
                .untilAsserted(() -> assertThat(cell.process().stdout())
                        .contains(cell.url(), "https://" + TLS_ADDRESS, "admin.token", "publish", "consume"));
        assertThat(cell.process().output()).doesNotContain(cell.admin().token());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data.resolve("admin.token"))))
                .isEqualTo("rw-------");
        ok(cell.admin().in("default").get(""));
    }

    @Test
    void aDirectoryInUseIsRefused() {
        ProcessHandle database = cell.database().find().orElseThrow();
        assertThat(cellbus("up", "--data", data, "--port", Child.freePort()).fails())
                .contains("in use");
        assertThat(cell.database().find()).contains(database);
        ok(cell.admin().get("/topics"));
    }

    @Test
    void theRemoteListenerServesRestAndGrpcOverTlsAlone() throws Exception {
        Path certificate = data.resolve("tls/certificate.pem");
        Caller remote = cell.admin().newWorkspace().via("https://" + TLS_ADDRESS);
        ok(Certificate.trusting(certificate, remote)
                .contentType("application/json")
                .body("{}")
                .put(remote.urlOf("/topics/secure")));
        try (Grpc grpc = new Grpc(remote, certificate)) {
            GetRequest request = GetRequest.newBuilder()
                    .setWorkspace(remote.workspace())
                    .setName("secure")
                    .build();
            assertThat(grpc.call(TopicRpcs.GET_TOPIC, request).getPartitions()).isEqualTo(1);
        }
        assertThat(cellbus("get", "topics", "--ca", certificate).as(remote).succeeds())
                .contains("secure");

        assertThat(cellbus("get", "topics").as(remote).fails()).containsIgnoringCase("certificate");
        assertThatIOException()
                .isThrownBy(() -> remote.via("http://" + TLS_ADDRESS).get("/topics"));
    }

    @Test
    void earthquakesComeBackByteForByteAfterCtrlC() throws IOException {
        assertThat(cellbus("publish", "quakes", EARTHQUAKES, "--data", data).succeeds())
                .contains("300");
        stopsCleanlyOn("INT");
        up();

        Run consume = cellbus("consume", "quakes", "--subscription", "reader", "--data", data);
        assertThat(consume.succeeds()).isEqualTo(Files.readString(EARTHQUAKES));
        assertThat(cell.admin().lag("reader")).isZero();
    }

    @Test
    void itRecoversWithItsDatabaseLeftRunningAndThenStopsOnSigterm() {
        Caller api = cell.admin().newWorkspace();
        api.createTopic("t", 1);
        api.publishTexts("t", List.of("kept"));
        cell.process().kill();
        assertThat(cell.database().find()).isPresent();

        up();
        assertThat(api.readTexts("t")).containsExactly("kept");
        stopsCleanlyOn("TERM");
        up();
    }

    private static void stopsCleanlyOn(String signal) {
        ProcessHandle database = cell.database().find().orElseThrow();
        assertThat(cell.stop(signal)).isIn(0, signal.equals("INT") ? 130 : 143);
        assertThat(Child.runs(database)).as("the database runs").isFalse();
        // PostgreSQL removes this only when it shuts down in order.
        assertThat(cell.database().cluster().resolve("postmaster.pid")).doesNotExist();
        assertThat(cell.process().loggedErrors()).isEmpty();
    }
}
