package io.cellbus.e2e.operations;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.command.Run;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Minio;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.operations.Workload.Confirmed;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backup that is taken under load restores to a cell with all that had been confirmed. */
@Tag("slow")
class BackupTest {
    private static final Map<String, String> SECRET = Map.of("value", "correct horse battery staple");

    @TempDir
    Path directory;

    @Test
    void anEmbeddedCellRunningOrStopped() throws IOException {
        Path data = directory.resolve("data");
        Path backups = directory.resolve("my backups");
        Path copy = directory.resolve("copy");
        Map<String, String> settings = new HashMap<>(Workload.RESTLESS);
        settings.putAll(Cell.QUICK_START);
        Caller api;
        JsonNode secret;
        JsonNode binding;
        Confirmed confirmed;
        String underLoad;
        try (Cell cell = new Cell(data, settings)) {
            cell.start();
            api = cell.admin().newWorkspace();
            secret = ok(api.put("/secrets/s", SECRET));
            api.createTopic("routed", 1);
            api.createExchangeInto("e", "routed");
            api.requireRouted("e", "before", "routed");
            binding = ok(api.get("/bindings/e"));
            try (Workload load = new Workload(api)) {
                confirmed = awaitColdData(api, load);
                underLoad =
                        cellbus("backup", backups, "--data", data).succeeds().strip();
                assertThat(load.confirmed().events()).isGreaterThan(confirmed.events());
            }
            cell.stop("TERM");
            assertThat(cell.process().loggedErrors()).isEmpty();
            assertThat(cell.process().output()).doesNotContain(SECRET.get("value"));
            assertThat(Path.of(cellbus("backup", backups, "--data", data)
                            .succeeds()
                            .strip()))
                    .hasParent(backups);
            assertThat(cell.database().find()).isEmpty();
        }
        cellbus("restore", backups, "--check").succeeds();
        assertThat(cellbus("restore", underLoad, "--data", copy).fails())
                .contains(secret.at("/status/keyId").asText());
        assertThat(copy).doesNotExist();

        try (Cell cell = new Cell(copy, Cell.QUICK_START)) {
            cellbus("restore", underLoad, "--data", copy, "--keys", data.resolve("secrets.keys"))
                    .succeeds();
            cell.start();
            Workload.requireKept(api.via(cell.url()), confirmed);
            assertThat(ok(api.via(cell.url()).put("/secrets/s", SECRET))).isEqualTo(secret);
            assertThat(ok(api.via(cell.url()).get("/bindings/e"))).isEqualTo(binding);
            api.via(cell.url()).requireRouted("e", "after", "routed");
            assertThat(api.via(cell.url()).readTexts("routed")).containsExactly("before", "after");
            assertThat(cell.process().loggedErrors()).isEmpty();
        }
    }

    @Test
    @Tag("servers")
    void anOutsideDatabaseAndS3() throws IOException, SQLException {
        Path backups = directory.resolve("backups");
        Path unused = directory.resolve("unused");
        try (Minio bucket = new Minio(directory.resolve("minio"));
                Minio newBucket = new Minio(directory.resolve("new minio"));
                Deployment source = new Deployment(directory.resolve("source"));
                Deployment target = new Deployment(directory.resolve("target"))) {
            Service service =
                    source.service(bucket.settings()).with(Workload.RESTLESS).start();
            Caller api = service.admin().newWorkspace();
            Confirmed confirmed;
            try (Workload load = new Workload(api)) {
                confirmed = awaitColdData(api, load);
                cellbus("backup", backups, "--data", unused)
                        .with(source.databaseSettings())
                        .with(bucket.settings())
                        .succeeds();
            }
            service.close();

            Run restore = cellbus("restore", backups, "--data", unused).with(target.databaseSettings());
            assertThat(restore.with(bucket.settings()).fails()).contains("not empty");
            restore.with(newBucket.settings()).succeeds();
            assertThat(unused).doesNotExist();
            Service restored = target.service(newBucket.settings()).start();
            Workload.requireKept(api.via(restored.url()), confirmed);

            try (Connection database = target.connect();
                    Statement statement = database.createStatement()) {
                statement.execute("CREATE SCHEMA cellbus_restore");
            }
            assertThat(restored.launch().fails()).contains("A restore into this database has not finished");
        }
    }

    private static Confirmed awaitColdData(Caller api, Workload load) {
        await("cold data and replaced keys")
                .until(() -> load.confirmed().states() > 20
                        && ok(api.get("/topics/events"))
                                        .at("/status/bytes/cold")
                                        .asLong()
                                > 0);
        return load.confirmed();
    }
}
