package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleanUpTest {
    private static final String LARGE = Bodies.noiseText(1, Limits.MIB);

    @Test
    void whatIsDeletedOrOrphanedGoesAndWhatIsLiveStays(@TempDir Path directory) throws IOException, SQLException {
        try (Deployment deployment = new Deployment(directory);
                Connection database = deployment.connect()) {
            Service service = deployment
                    .service()
                    .with(Map.of("CELLBUS_DELETION_GRACE", "400ms"))
                    .start();
            Caller api = service.admin().newWorkspace();
            api.createTopic("kept", 1);
            api.createTopic("gone", 1);
            api.publishTexts("kept", List.of("small"));
            api.publishTexts("gone", List.of("small"));
            api.subscribe("s", "gone", Map.of());
            api.ack("s", api.take("s", 1));
            publishIntoOneObject(api, "kept", "gone");
            List<Path> shared = Disk.filesUnder(deployment.objects());
            assertThat(shared).hasSize(1);
            api.publishTexts("gone", List.of(LARGE));

            // As a kill between an upload and its commit leaves it.
            String unused = text(database, "SELECT object FROM pubsub.loose_object LIMIT 1");
            Path orphan = deployment.objects().resolve("log/" + unused.substring(0, 2) + "/" + unused);
            Files.createDirectories(orphan.getParent());
            Files.writeString(orphan, "uploaded");
            assertThat(Disk.filesUnder(deployment.objects())).hasSize(3);

            ok(api.delete("/topics/gone"));
            service.process().kill();
            service.start();

            String rows = """
                    SELECT concat_ws(' ', (SELECT count(*) FROM pubsub.batch), (SELECT count(*) FROM pubsub.journal),
                                          (SELECT count(*) FROM pubsub.loose_object))
                    """;
            await("the clean-up").until(() -> text(database, rows).equals("2 0 0"));
            assertThat(Disk.filesUnder(deployment.objects())).isEqualTo(shared);
            assertThat(api.readTexts("kept")).containsExactly("small", LARGE);
        }
    }

    private static void publishIntoOneObject(Caller api, String... topics) {
        AppendRequest.Builder request = AppendRequest.newBuilder().setWorkspace(api.workspace());
        for (String topic : topics) {
            request.addAppends(Batches.of(topic, Codec.NONE, Producer.NONE, Message.text(LARGE)));
        }
        try (Grpc grpc = new Grpc(api);
                var stream = grpc.open(TopicRpcs.APPEND)) {
            assertThat(stream.ask(request.build()).getResultsList())
                    .hasSize(topics.length)
                    .noneMatch(result -> result.hasProblem());
        }
    }

    private static String text(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getString(1);
        }
    }
}
