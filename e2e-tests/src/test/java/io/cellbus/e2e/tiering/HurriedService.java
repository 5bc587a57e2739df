package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Bytes;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Replies;
import io.cellbus.e2e.fixture.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A service that offloads, cools and collects within moments, and a look into its storage. */
public final class HurriedService implements AutoCloseable {
    public static final Map<String, String> SETTINGS = Map.of(
            "CELLBUS_UPKEEP_INTERVAL", "50ms",
            "CELLBUS_TIERS_HOT_TIME", "100ms",
            "CELLBUS_TIERS_COLD_AFTER", "1h",
            "CELLBUS_DELETION_GRACE", "600ms");

    public final Deployment deployment;
    public final Service service;
    private final Path directory = Files.createTempDirectory("cellbus-tiering");
    private final Connection database;

    HurriedService() throws IOException, SQLException {
        deployment = new Deployment(directory);
        service = deployment.service().with(SETTINGS).start();
        database = deployment.connect();
    }

    /** The first column of each row. */
    public List<String> query(String sql) {
        return query(database, sql);
    }

    public static List<String> query(Connection connection, String sql) {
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

    public void awaitOffload() {
        await("an empty hot tier")
                .until(() -> query("SELECT 1 FROM pubsub.batch LIMIT 1").isEmpty());
    }

    /** Makes the table take a topic's segments for a day older, as no test can wait for that. */
    public void age(Caller api, String topic) {
        String id = Replies.ok(api.get("/topics/" + topic))
                .at("/status/incarnation")
                .asText();
        query("UPDATE pubsub.segment SET first_millis = first_millis - 86400000 WHERE NOT cold AND topic = " + id);
        query("UPDATE pubsub.partition SET rewrite_at = now() WHERE topic = " + id);
    }

    public void moveToCold(Caller api, String topic) {
        awaitOffload();
        await("the cold tier").until(() -> {
            age(api, topic);
            return Replies.ok(api.get("/topics/" + topic))
                            .at("/status/bytes/warm")
                            .asLong()
                    == 0;
        });
    }

    public Set<String> objects() {
        return Disk.filesUnder(deployment.objects()).stream()
                .map(file -> deployment.objects().relativize(file).toString())
                .collect(Collectors.toSet());
    }

    public Set<String> objectsOf(Caller api, String topic) {
        String id = Replies.ok(api.get("/topics/" + topic))
                .at("/status/incarnation")
                .asText();
        return Set.copyOf(query("""
                SELECT name FROM pubsub.live_object, pubsub.segment_object JOIN pubsub.segment ON id = segment
                WHERE name LIKE '%/' || object AND topic =
                """ + id));
    }

    public void awaitNoOrphans() {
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

    /** Whether any object or any row holds the bytes.  */
    public boolean storesAnywhere(byte[] wanted) {
        String pattern = "'%" + HexFormat.of().formatHex(wanted) + "%'";
        for (String table : query("SELECT tablename FROM pg_tables WHERE schemaname = 'pubsub'")) {
            if (!query("SELECT 1 FROM pubsub." + table + " t WHERE t::text LIKE " + pattern)
                    .isEmpty()) {
                return true;
            }
        }
        return await("the objects to keep still")
                .ignoreExceptionsMatching(e -> Throwables.getRootCause(e) instanceof NoSuchFileException)
                .until(() -> objectHolds(wanted), any -> true);
    }

    private boolean objectHolds(byte[] wanted) throws IOException {
        for (Path object : Disk.filesUnder(deployment.objects())) {
            if (Bytes.indexOf(Files.readAllBytes(object), wanted) >= 0) {
                return true;
            }
        }
        return false;
    }
}
