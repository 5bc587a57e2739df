package io.cellbus.e2e.operations;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.platform.secret.Key;
import io.cellbus.platform.secret.Keyring;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas, each with its own key file. */
class KeyRotationTest {
    private static final int SECRETS = 8;

    private final Key old = Key.generate();
    private final Key next = Key.generate();

    @TempDir
    Path directory;

    @Test
    void aRotationThatIsKilledLosesNothingAndAnotherReplicaFinishesIt() throws Exception {
        try (Deployment deployment = new Deployment(directory);
                Connection database = deployment.connect();
                Statement sql = database.createStatement()) {
            Service first = deployment.service().with(keyFile("first", old, next));
            Service second = deployment.service().with(keyFile("second", old));
            first.launch();
            second.start();
            Caller doomed = first.awaitReady().admin();
            Caller survivor = second.admin();
            List<JsonNode> etags = saveAll(doomed);

            database.setAutoCommit(false);
            sql.execute("""
                    SELECT FROM pubsub.resource
                    WHERE id = (SELECT max(id) FROM pubsub.resource WHERE secret IS NOT NULL) FOR UPDATE
                    """);
            Future<Response> cutOff = Concurrently.start(() -> rotate(doomed));
            await("all but the locked secret")
                    .until(() -> field(survivor, "keyId").stream()
                                    .filter(next.id()::equals)
                                    .count()
                            == SECRETS - 1);
            first.process().kill();
            assertThatThrownBy(() -> Eventually.resultOf(cutOff)).hasCauseInstanceOf(IOException.class);
            sql.execute("SELECT pg_terminate_backend(pid, 10000) FROM pg_locks WHERE NOT granted");
            database.commit();

            assertThat(field(survivor, "error"))
                    .filteredOn(error -> error.contains(next.id()))
                    .hasSize(SECRETS - 1);
            assertThat(refused(survivor.put("/secrets/new", Map.of("value", "v")), Reason.WRONG_STATE))
                    .contains(next.id());
            assertThat(refused(rotate(survivor), Reason.WRONG_STATE)).contains(next.id());

            keyFile("second", old, next);
            assertThat(field(survivor, "error")).containsOnly("");
            assertThat(ok(rotate(survivor)).findValuesAsText("secrets")).containsExactly("0", "" + SECRETS);
            keyFile("second", next);
            assertThat(saveAll(survivor)).as("the etags, given the same values").isEqualTo(etags);

            ResultSet inClear = sql.executeQuery(
                    "SELECT FROM pubsub.resource WHERE position('password'::bytea IN spec || state || secret) > 0");
            assertThat(inClear.next()).as("a value in clear text").isFalse();
            // A replica that read the current key just before the rotation would write this.
            assertThatThrownBy(() -> sql.execute(
                            "UPDATE pubsub.resource SET secret = '\\x01" + old.id() + "' WHERE name = 's0'"))
                    .hasMessageContaining("has just changed");
        }
    }

    private Map<String, String> keyFile(String name, Key... keys) throws IOException {
        Path file = Files.writeString(directory.resolve(name), new Keyring(List.of(keys)).fileText());
        return Map.of("CELLBUS_SECRETS_KEY_FILE", file.toString());
    }

    private static List<JsonNode> saveAll(Caller admin) {
        return IntStream.range(0, SECRETS)
                .mapToObj(n -> ok(admin.put("/secrets/s" + n, Map.of("value", "password " + n)))
                        .path("etag"))
                .toList();
    }

    private static List<String> field(Caller admin, String name) {
        return ok(admin.get("/secrets")).findValuesAsText(name);
    }

    private Response rotate(Caller admin) {
        return admin.request()
                .contentType("application/json")
                .body(Bodies.encode(Map.of("keyId", next.id())))
                .post(admin.url() + "/v1/secret-keys/rotate");
    }
}
