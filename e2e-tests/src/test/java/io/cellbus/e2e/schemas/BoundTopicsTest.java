package io.cellbus.e2e.schemas;

import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.Receipt;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Publishing to a topic that has a schema. */
class BoundTopicsTest extends SharedCellTest {
    private static final String ORDER = "{\"properties\": {\"total\": {\"type\": \"%s\"}}, \"required\": [\"total\"]}";
    private static final String GOOD = "{\"total\": 9007199254740993}";
    private static final String BAD = "{\"total\": \"x\"}";

    @BeforeEach
    void bind() {
        bind("t", "JSON_SCHEMA", ORDER.formatted("integer"));
    }

    private void bind(String name, String type, String definition) {
        ok(api.put("/schemas/" + name, Map.of("type", type, "definition", definition)));
        ok(api.put("/topics/" + name, Map.of("schema", name)));
    }

    private List<Integer> versions(String topic) {
        return ok(api.get("/topics/" + topic + "/messages"))
                .path("messages")
                .valueStream()
                .map(message -> message.path("schemaVersion").asInt())
                .toList();
    }

    private Response lines(String topic, String body) {
        return api.post("/topics/" + topic + "/messages", "application/x-ndjson", body);
    }

    private AppendResult append(Message... messages) {
        return Batches.append(api, Batches.of("t", Codec.LZ4, Producer.NONE, messages));
    }

    private PublishRequest request(String... payloads) {
        PublishRequest.Builder request =
                PublishRequest.newBuilder().setWorkspace(api.workspace()).setTopic("t");
        Stream.of(payloads).forEach(payload -> request.addMessagesBuilder().setJson(payload));
        return request.build();
    }

    @Test
    void everyPathRefusesTheWholePublishAndNamesTheMessageAndTheField() throws IOException {
        assertThat(refused(
                        api.post(
                                "/topics/t/messages",
                                "{\"messages\": [{\"json\": %s}, {\"json\": %s}]}".formatted(GOOD, BAD)),
                        Reason.SCHEMA_VIOLATION))
                .contains("messages[1]", "$.total", "version 1");
        assertThat(refused(lines("t", GOOD + "\n\n{}\n"), Reason.SCHEMA_VIOLATION))
                .contains("Line 3", "$.total");
        try (Grpc grpc = new Grpc(api)) {
            assertThat(Grpc.refused(() -> grpc.call(TopicRpcs.PUBLISH, request(GOOD, BAD)), Reason.SCHEMA_VIOLATION)
                            .getDetail())
                    .contains("messages[1]", "$.total");
        }
        Problem problem = append(Message.json(GOOD), Message.json(BAD)).getProblem();
        assertThat(problem.getReason()).isEqualTo("SCHEMA_VIOLATION");
        assertThat(problem.getDetail()).contains("Record 1", "$.total");

        assertThat(api.count("t")).isZero();
    }

    @Test
    void everyPathStampsTheVersionAndLetsTombstonesPass() {
        api.publish("t", List.of(Bodies.text(GOOD), Map.of("key", "k", "tombstone", true)));
        ok(api.put("/schemas/t", Map.of("definition", ORDER.formatted("number"))));
        ok(lines("t", GOOD));
        try (Grpc grpc = new Grpc(api)) {
            grpc.call(TopicRpcs.PUBLISH, request(GOOD));
        }
        append(
                Message.json(GOOD).withId("i"),
                Message.tombstone("k"),
                Message.json(GOOD).withSchemaVersion(1));

        assertThat(append(Message.json(GOOD).withId("i")).getDuplicatesList()).containsExactly(true);
        assertThat(versions("t")).containsExactly(1, 0, 2, 2, 2, 0, 1);
        assertThat(api.get("/topics/t/messages?offset=4&limit=1").asString()).contains(GOOD);
    }

    @Test
    void aMessageIsHeldToTheVersionThatItNames() {
        ok(api.put("/schemas/t", Map.of("definition", ORDER.formatted("number"))));
        Map<String, ?> fraction = Map.of("total", 1.5);

        api.publish("t", List.of(Map.of("json", fraction)));
        refused(api.tryPublish("t", List.of(Map.of("json", fraction, "schemaVersion", 1))), Reason.SCHEMA_VIOLATION);
        assertThat(refused(
                        api.tryPublish("t", List.of(Map.of("json", fraction, "schemaVersion", 3))),
                        Reason.SCHEMA_VIOLATION))
                .contains("no version 3");
    }

    @Test
    void avroAndProtobufTopicsTakeTheirBinaryEncodings() {
        bind(
                "avro",
                "AVRO",
                "{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\"name\": \"sku\", \"type\": \"string\"}]}");
        bind("proto", "PROTOBUF", "syntax = \"proto3\"; message M { string sku = 1; }");

        api.publish("avro", List.of(Map.of("base64", new byte[] {2, 'a'})));
        api.publish("proto", List.of(Map.of("base64", new byte[] {10, 1, 'a'})));
        for (String topic : List.of("avro", "proto")) {
            assertThat(refused(
                            api.tryPublish(topic, List.of(Map.of("base64", new byte[] {10, 9}))),
                            Reason.SCHEMA_VIOLATION))
                    .contains("$.sku");
            assertThat(refused(lines(topic, "{\"sku\": \"a\"}"), Reason.SCHEMA_VIOLATION))
                    .contains("binary");
            assertThat(versions(topic)).containsExactly(1);
        }
    }

    @Test
    void theDeepestPayloadIsCheckedAndAnEndlessSchemaIsCutOff() {
        bind(
                "tree",
                "JSON_SCHEMA",
                "{\"anyOf\": [{\"type\": \"array\", \"items\": {\"$ref\": \"#\"}}, {\"type\": \"null\"}]}");
        bind("loop", "JSON_SCHEMA", "{\"$ref\": \"#\"}");

        ok(lines("tree", "[".repeat(Limits.JSON_DEPTH) + "]".repeat(Limits.JSON_DEPTH)));
        refused(lines("loop", "1"), Reason.TOO_LARGE);
    }

    @Test
    void aPublisherLosesOnlyItsBadMessagesAndKeepsItsOrder() {
        try (Cellbus client = api.client()) {
            Publisher publisher = client.publisher("t");
            assertThat(assertThrows(CellbusException.class, () -> resultOf(publisher.publish(Message.json(BAD))))
                            .reason())
                    .isEqualTo(Reason.SCHEMA_VIOLATION);

            List<CompletableFuture<Receipt>> receipts = IntStream.range(0, 50_000)
                    .mapToObj(n -> publisher.publish(Message.json(n % 9000 < 2 ? BAD : GOOD)))
                    .toList();

            assertThat(assertThrows(CellbusException.class, publisher::flush))
                    .hasMessageContaining("13 messages failed");
            assertThat(assertThrows(CellbusException.class, () -> resultOf(receipts.get(9001))))
                    .hasMessageContaining("$.total");
            assertThat(receipts.stream()
                            .filter(receipt -> !receipt.isCompletedExceptionally())
                            .map(receipt -> resultOf(receipt).offset())
                            .toList())
                    .isEqualTo(LongStream.range(0, receipts.size() - 12).boxed().toList());
            assertThat(api.count("t")).isEqualTo(receipts.size() - 12);
        }
    }
}
