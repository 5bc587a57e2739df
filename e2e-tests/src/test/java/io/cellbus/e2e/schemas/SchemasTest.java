package io.cellbus.e2e.schemas;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import io.cellbus.client.Cellbus;
import io.cellbus.e2e.command.Run;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Schemas as resources. */
class SchemasTest extends SharedCellTest {
    private static final String OPEN = "{\"type\": \"object\"}";
    private static final String TEXT_NOTE =
            "{\"type\": \"object\", \"properties\": {\"note\": {\"type\": \"string\"}}}";
    private static final String NUMBER_NOTE = TEXT_NOTE.replace("string", "number");

    private Response put(String definition, String compatibility) {
        return api.put("/schemas/s", Map.of("definition", definition, "compatibility", compatibility));
    }

    private int versionOf(String definition, String compatibility) {
        return ok(put(definition, compatibility)).path("version").asInt();
    }

    @Test
    void onlyAChangedDefinitionIsANewVersion() {
        assertThat(versionOf("{\n}", "BACKWARD")).isEqualTo(1);
        assertThat(versionOf("\uFEFF{\r\n}\r\n", "NONE")).isEqualTo(1);
        assertThat(versionOf(OPEN, "NONE")).isEqualTo(2);

        JsonNode latest = ok(api.get("/schemas/s"));
        assertThat(ok(api.put("/schemas/s", latest))).isEqualTo(latest);
        assertThat(ok(api.get("/schemas/s/versions/1")).path("definition").asText())
                .isEqualTo("{\n}");
        refused(api.get("/schemas/s/versions/3"), Reason.NOT_FOUND);
        refused(
                api.put("/schemas/s", Map.of("definition", "{}", "etag", "stale", "compatibility", "NONE")),
                Reason.ETAG_MISMATCH);
        refused(api.put("/schemas/s", Map.of("definition", "\"int\"", "type", "AVRO")), Reason.IMMUTABLE_FIELD);
        refused(put(" ".repeat(Limits.SCHEMA_BYTES) + OPEN, "NONE"), Reason.TOO_LARGE);
        refused(put("{", "NONE"), Reason.INVALID_ARGUMENT);
    }

    @Test
    void aVersionMustSuitAllBeforeItBackToTheLastBreak() {
        versionOf(TEXT_NOTE, "BACKWARD");
        versionOf(OPEN, "BACKWARD");

        assertThat(refused(put(NUMBER_NOTE, "BACKWARD"), Reason.INCOMPATIBLE_SCHEMA))
                .contains("version 1", "$.note", "string");
        assertThat(refused(put("{}", "FORWARD"), Reason.INCOMPATIBLE_SCHEMA)).startsWith("Version 2");
        assertThat(versionOf(NUMBER_NOTE, "NONE")).isEqualTo(3);
        assertThat(versionOf(NUMBER_NOTE.replace("}}}", "}}, \"title\": \"t\"}"), "FULL"))
                .isEqualTo(4);
    }

    @Test
    void putsAtOnceEachGetAVersion() {
        List<Integer> versions = IntStream.range(0, 4)
                .mapToObj(n -> Concurrently.start(() -> versionOf("{\"title\": \"" + n + "\"}", "FULL")))
                .toList()
                .stream()
                .map(Eventually::resultOf)
                .toList();

        assertThat(versions).containsExactlyInAnyOrder(1, 2, 3, 4);
        for (int n = 0; n < versions.size(); n++) {
            assertThat(ok(api.get("/schemas/s/versions/" + versions.get(n)))
                            .path("definition")
                            .asText())
                    .contains("" + n);
        }
    }

    @Test
    void aBoundSchemaStaysUntilItsTopicsLetGoOrItsWorkspaceGoes() {
        refused(api.put("/topics/t", Map.of("schema", "s")), Reason.NOT_FOUND);
        versionOf(OPEN, "NONE");
        ok(api.put("/topics/t", Map.of("schema", "s")));
        ok(api.put("/topics/u", Map.of("schema", "s")));

        assertThat(ok(api.get("/schemas/s")).at("/status/topics"))
                .map(JsonNode::asText)
                .containsExactly("t", "u");
        assertThat(refused(api.delete("/schemas/s"), Reason.WRONG_STATE)).contains("\"t\"");
        ok(api.put("/topics/t", "{}"));
        ok(api.delete("/topics/u"));
        ok(api.delete("/schemas/s"));

        assertThat(versionOf("{}", "NONE")).isEqualTo(1);
        ok(api.put("/topics/t", Map.of("schema", "s")));
        api.publish("t", List.of(Map.of("json", 1)));
        ok(admin.in(api.workspace()).delete(""));
    }

    @Test
    void grantsMatchASchemasNameOrItsTopics() {
        Map<String, String> body = Map.of("definition", OPEN);
        Caller team = api.granted("orders.*", "MANAGE");
        ok(api.put("/schemas/payroll", body));
        ok(api.put("/schemas/shared", body));
        ok(api.put("/topics/orders.eu", Map.of("schema", "shared")));

        ok(team.put("/schemas/orders.own", body));
        ok(team.put("/topics/orders.us", Map.of("schema", "orders.own")));
        ok(team.put("/topics/orders.eu", Map.of("schema", "shared", "retention", "60s")));
        ok(team.get("/schemas/shared/versions/1"));
        assertThat(ok(team.get("/schemas")).findValuesAsText("name")).containsExactly("orders.own", "shared");
        for (Response reply : List.of(
                team.get("/schemas/payroll"),
                team.get("/schemas/payroll/versions/1"),
                team.put("/schemas/shared", body),
                team.delete("/schemas/payroll"),
                team.put("/topics/orders.us", Map.of("schema", "payroll")),
                api.granted("#", "PUBLISH", "CONSUME").put("/schemas/new", body))) {
            refused(reply, Reason.PERMISSION_DENIED);
        }
    }

    @Test
    void anotherWorkspacesSchemaIsOutOfReach() {
        versionOf(OPEN, "NONE");
        Caller other = admin.newWorkspace();

        assertThat(ok(other.get("/schemas")).path("schemas")).isEmpty();
        refused(other.put("/topics/t", Map.of("schema", "s")), Reason.NOT_FOUND);
    }

    @Test
    void theJavaClientPutsAndGets() {
        try (Cellbus client = api.client()) {
            client.putSchema(Schema.newBuilder()
                    .setName("s")
                    .setType(Schema.Type.AVRO)
                    .setDefinition("\"int\"")
                    .build());

            assertThat(client.getSchema("s").getVersion()).isEqualTo(1);
        }
    }

    @Test
    void theCommandLineAppliesShowsAndDeletes(@TempDir Path directory) throws IOException {
        Path manifest = Files.writeString(directory.resolve("orders.yaml"), """
        kind: Topic
        name: orders
        schema: orders
        ---
        kind: Schema
        name: orders
        definition: |
          {"type": "object",
           "required": ["total"]}
        """);

        assertThat(Run.cellbus("apply", "-f", manifest).as(api).succeeds().lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("created"));
        Files.writeString(
                manifest, Run.cellbus("get", "schemas", "-o", "yaml").as(api).succeeds());
        assertThat(Run.cellbus("apply", "-f", manifest).as(api).succeeds()).contains("unchanged");
        ok(api.delete("/topics/orders"));
        Run.cellbus("delete", "schema", "orders").as(api).succeeds();
        refused(api.get("/schemas/orders"), Reason.NOT_FOUND);
    }
}
