package io.cellbus.e2e.smoke;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Issuer;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes pubsub-svc through whatever needs reflection, resources or JNI in a native image. */
class PubsubSmokeTest extends SharedCellTest {
    @BeforeEach
    void subscribe() {

        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
    }

    @Test
    void restPublishesAndConsumes() {
        ok(api.post("/topics/t/messages", "application/x-ndjson", "{\"n\": 9007199254740993}\n"));
        api.publishTexts("t", List.of("poison 🌋"));
        assertThat(api.get("/topics/t/messages").asString()).contains("{\"n\": 9007199254740993}");

        api.ack("s", api.take("s", 1));
        api.nack("s", api.take("s", 1), Map.of());
        api.subscribe("repair", "t:dead:s", Map.of());
        assertThat(texts(api.take("repair", 1))).containsExactly("poison 🌋");
        assertThat(ok(api.get("/subscriptions")).path("subscriptions")).hasSize(2);
        assertThat(refused(api.put("/topics/t", Map.of("colour", 1)), Reason.INVALID_ARGUMENT))
                .contains("colour");
        ok(api.delete("/topics/t"));
    }

    @Test
    void eachTypeOfSchemaCompilesAndExplainsAViolation() {
        Map<String, String> definitions = Map.of(
                "JSON_SCHEMA", "{\"properties\": {\"sku\": {\"pattern\": \"^[0-9]+$\"}}}",
                "AVRO",
                        "{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\"name\": \"sku\", \"type\": \"string\"}]}",
                "PROTOBUF", "syntax = \"proto3\"; message M { string sku = 1; }");
        definitions.forEach((type, definition) -> {
            ok(api.put("/schemas/" + type, Map.of("type", type, "definition", definition)));
            ok(api.put("/schemas/" + type, Map.of("type", type, "definition", definition.replaceFirst(" ", "  "))));
            ok(api.put("/topics/t", Map.of("schema", type)));
            Map<String, ?> bad = type.equals("JSON_SCHEMA")
                    ? Map.of("json", Map.of("sku", "x"))
                    : Map.of("base64", new byte[] {10, 9});

            assertThat(refused(api.tryPublish("t", List.of(bad)), Reason.SCHEMA_VIOLATION))
                    .contains("$.sku");
        });
    }

    @Test
    void aMessageIsScheduledRedrivenAndErased() {
        api.publish("t", List.of(Map.of("key", "k", "text", "soon", "delay", "0.2s")));
        api.nack("s", api.take("s", 1), Map.of());
        await("the dead letter").until(() -> api.lag("s") == 0);
        ok(api.call("s", "redrive", Map.of()));
        assertThat(texts(api.take("s", 1))).containsExactly("soon");

        ok(api.post("/topics/t/erase", Map.of("key", "k")));
        await("the erasure").until(() -> api.count("t") == 0);
    }

    @Test
    void aSecretIsSealedAndOpened() {
        ok(api.put("/secrets/s", Map.of("value", "hush")));
        assertThat(ok(api.get("/secrets/s")).findValuesAsText("error")).containsExactly("");
    }

    @Test
    void grpcPublishesAndConsumes() throws Exception {
        try (Grpc grpc = new Grpc(api)) {
            publishAndReceive(grpc, api.workspace());
            GetRequest absent = GetRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setName("absent")
                    .build();
            Grpc.refused(() -> grpc.call(TopicRpcs.GET_TOPIC, absent), Reason.NOT_FOUND);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyCodecIsDecoded(Codec codec) {
        String text = "compressible ".repeat(100);
        assertThat(Batches.append(api, Batches.of("t", codec, Producer.NONE, Message.text(text), Message.text(text)))
                        .hasProblem())
                .isFalse();
        assertThat(texts(api.take("s", 2))).containsExactly(text, text);
    }

    @Test
    void aJwtIsVerified() throws Exception {
        var claims = issuer.claims(api.workspace(), "t");
        ok(api.as(issuer.sign(claims)).tryPublish("t", List.of(Bodies.text("signed"))));
        refused(api.as(Issuer.sign(claims, Issuer.newKey())).get("/topics"), Reason.UNAUTHENTICATED);
    }

    @Test
    void theApiDescribesItself() {
        assertThat(Caller.anonymous().get(api.url() + "/q/openapi").asString())
                .contains("/topics/{topic}/messages", "Stores messages durably");
        assertThat(Caller.anonymous().get(api.url() + "/q/metrics").asString()).contains("cellbus_");
        try (Grpc grpc = new Grpc(api)) {
            assertThat(grpc.reflect(ServerReflectionRequest.newBuilder().setFileContainingSymbol("cellbus.v1.Topics"))
                            .getFileDescriptorResponse()
                            .getFileDescriptorProtoList())
                    .isNotEmpty();
        }
    }

    static void publishAndReceive(Grpc grpc, String workspace) {
        grpc.call(
                TopicRpcs.PUBLISH,
                PublishRequest.newBuilder()
                        .setWorkspace(workspace)
                        .setTopic("t")
                        .addMessages(TopicMessage.newBuilder().setText("over gRPC"))
                        .build());
        ReceiveRequest request = ReceiveRequest.newBuilder()
                .setWorkspace(workspace)
                .setSubscription("s")
                .setCreditMessages(1)
                .build();
        assertThat(Batches.texts(grpc.open(SubscriptionRpcs.RECEIVE)
                        .ask(request)
                        .getDeliveries(0)
                        .getBatch()))
                .containsExactly("over gRPC");
    }
}
