package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Replies;
import io.cellbus.e2e.fixture.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A service that offloads, cools and collects within moments, and a look into its storage. */
final class HurriedService implements AutoCloseable {
    static final Map<String, String> SETTINGS = Map.of(
            "CELLBUS_UPKEEP_INTERVAL", "50ms",
            "CELLBUS_TIERS_HOT_TIME", "100ms",
            "CELLBUS_TIERS_COLD_AFTER", "1h",
            "CELLBUS_DELETION_GRACE", "600ms");

    final Deployment deployment;
    final Service service;
    private final Path directory = Files.createTempDirectory("cellbus-tiering");
    private final Connection database;

    HurriedService() throws IOException, SQLException {
        deployment = new Deployment(directory);
        service = deployment.service().with(SETTINGS).start();
        database = deployment.connect();
    }

    /** The first column of each row. */
    List<String> query(String sql) {
        return query(database, sql);
    }

    static List<String> query(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            List<String> values = new ArrayList<>();
            if (statement.execute(sql)) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        } catch (SQLException e) {
            throw new AssertionError(sql, e);
        }
    }

    void awaitOffload() {
        await("an empty hot tier")
                .until(() -> query("SELECT 1 FROM pubsub.batch LIMIT 1").isEmpty());
    }

    /** Makes the table take a topic's segments for a day older, as no test can wait for that. */
    void age(Caller api, String topic) {
        String id = Replies.ok(api.get("/topics/" + topic))
                .at("/status/incarnation")
                .asText();
        query("UPDATE pubsub.segment SET first_millis = first_millis - 86400000 WHERE NOT cold AND topic = " + id);
        query("UPDATE pubsub.partition SET rewrite_at = now() WHERE topic = " + id);
    }

    void moveToCold(Caller api, String topic) {
        awaitOffload();
        await("the cold tier").until(() -> {
            age(api, topic);
            return Replies.ok(api.get("/topics/" + topic))
                            .at("/status/bytes/warm")
                            .asLong()
                    == 0;
        });
    }

    Set<String> objects() {
        return Disk.filesUnder(deployment.objects()).stream()
                .map(file -> deployment.objects().relativize(file).toString())
                .collect(Collectors.toSet());
    }

    Set<String> objectsOf(Caller api, String topic) {
        String id = Replies.ok(api.get("/topics/" + topic))
                .at("/status/incarnation")
                .asText();
        return Set.copyOf(query("""
                SELECT name FROM pubsub.live_object, pubsub.segment_object JOIN pubsub.segment ON id = segment
                WHERE name LIKE '%/' || object AND topic =
                """ + id));
    }

    void awaitNoOrphans() {
        await("the store to hold just the live objects")
                .ignoreException(UncheckedIOException.class)
                .untilAsserted(() -> assertThat(objects())
                        .containsExactlyInAnyOrderElementsOf(query("SELECT name FROM pubsub.live_object")));
    }

    @Override
    public void close() throws IOException, SQLException {
        try (deployment;
                database) {
            assertThat(service.process().loggedErrors()).isEmpty();
        } finally {
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
