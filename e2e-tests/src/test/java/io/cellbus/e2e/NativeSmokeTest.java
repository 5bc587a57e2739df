package io.cellbus.e2e;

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
import io.cellbus.e2e.fixture.Certificate;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.DirectPath;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Issuer;
import io.cellbus.e2e.fixture.Minio;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.tiering.TierJourney;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes the native binary through whatever needs reflection, resources or JNI. */
@Tag("native")
class NativeSmokeTest {
    private static final String BINARY = System.getProperty("cellbus.native.binary");
    private static final String TLS_ADDRESS = "127.0.0.1:" + Child.freePort();

    @AutoClose
    static Issuer issuer;

    @AutoClose
    static Deployment deployment;

    static Certificate tls;
    static Service service;

    private Caller api;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        issuer = new Issuer();
        tls = Certificate.generate(directory);
        deployment = new Deployment(directory);
        service = deployment
                .service()
                .fromBinary(BINARY)
                .with(issuer.settings())
                .with(Map.of(
                        "CELLBUS_SECRETS_KEYS",
                        Base64.getEncoder().encodeToString(Bodies.noise(1, 32)),
                        "CELLBUS_LISTEN",
                        TLS_ADDRESS,
                        "CELLBUS_TLS_CERTIFICATE",
                        tls.certificate().toString(),
                        "CELLBUS_TLS_KEY",
                        tls.key().toString()))
                .start();
    }

    @BeforeEach
    void subscribe() {
        api = service.admin().newWorkspace();
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
    }

    @AfterEach
    void logsNoError() {
        assertThat(service.process().loggedErrors()).isEmpty();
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
            publishAndReceive(grpc);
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
    void tlsServesRestAndGrpc() throws Exception {
        Caller remote = api.via("https://" + TLS_ADDRESS);
        ok(Certificate.trusting(tls.certificate(), remote).get(remote.urlOf("/topics/t")));
        try (Grpc grpc = new Grpc(remote, tls.certificate())) {
            publishAndReceive(grpc);
        }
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

    @Test
    void theDirectoryStoreSurvivesARestart() {
        DirectPath.requireAcrossRestart(service, deployment.objects());
    }

    @Test
    void minioTakesEveryTier(@TempDir Path directory) throws Exception {
        try (Minio minio = new Minio(directory.resolve("minio"));
                Deployment onS3 = new Deployment(directory)) {
            TierJourney.require(onS3.service(minio.settings()).fromBinary(BINARY), minio.bucketDirectory());
        }
    }

    private void publishAndReceive(Grpc grpc) {
        grpc.call(
                TopicRpcs.PUBLISH,
                PublishRequest.newBuilder()
                        .setWorkspace(api.workspace())
                        .setTopic("t")
                        .addMessages(TopicMessage.newBuilder().setText("over gRPC"))
                        .build());
        ReceiveRequest request = ReceiveRequest.newBuilder()
                .setWorkspace(api.workspace())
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
