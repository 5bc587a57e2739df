package io.cellbus.e2e.streaming;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Events;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.SqlCalls;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LiveOutageTest {
    @Test
    void aListenerIsToldOfAnOutageAndCanCallAgain(@TempDir Path directory) {
        try (Deployment deployment = new Deployment(directory)) {
            Service pubsub = deployment.service();
            Service streaming = deployment.streaming(pubsub);
            pubsub.launch();
            streaming.start();
            Caller api = pubsub.awaitReady().admin().newWorkspace();
            SqlCalls sql = new SqlCalls(api, api.via(streaming.url()));
            sql.createStream("s", "a BIGINT", Map.of());
            sql.publish("s", "{'a': 1}");

            try (Events events = sql.watch(Map.of("sql", "SELECT a FROM s", "start", "LATEST"))) {
                events.next();
                deployment.stopDatabase();
                assertThat(events.next().json().path("reason").asText()).isEqualTo("UNAVAILABLE");
            }

            deployment.startDatabase();
            Eventually.await("the service")
                    .until(() -> sql.run("SELECT a FROM s").statusCode() == 200);
            try (Events events = sql.watch(Map.of("sql", "SELECT a FROM s"))) {
                assertThat(events.changes(1)).hasSize(1);
            }
        }
    }
}
