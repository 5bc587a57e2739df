package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.api.v1.ReadRequest;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A message comes back exactly as it was sent. */
class PayloadsTest extends SharedCellTest {
    private static final String MESSAGES = "/topics/t/messages";
    private static final String NDJSON = "application/x-ndjson";
    private static final String AWKWARD = "nul\0 quote\" slash\\ line\n\r tab\t \u2028 é 日本語 🌋";
    private static final List<String> JSON_VALUES = List.of(
            "{\"n\":9007199254740993}",
            "{ \"b\" :\t1.0 ,\r\n  \"a\":[ ] , \"a\" : 2 }",
            "123456789012345678901234567890.000000000000000000001E+400",
            "-0",
            "\"\\u0000 \\u00e9 é \\ud83c\\udf0b 🌋 \\/ \\\\\"",
            "\"\"",
            "null",
            "false",
            "[".repeat(Limits.JSON_DEPTH) + "]".repeat(Limits.JSON_DEPTH));

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @Test
    void jsonKeepsItsBytes() {
        api.subscribe("s", "t", Map.of());
        ok(api.post(
                MESSAGES,
                JSON_VALUES.stream()
                        .map(json -> "{\"json\": " + json + " }")
                        .collect(Collectors.joining(",", "{\"messages\":[", "]}"))));

        List<String> fields =
                JSON_VALUES.stream().map(json -> "\"json\":" + json).toList();
        assertThat(new String(api.get(MESSAGES).asByteArray(), UTF_8)).containsSubsequence(fields);
        assertThat(new String(api.call("s", "pull", Map.of()).asByteArray(), UTF_8))
                .containsSubsequence(fields);
        assertThat(readOverGrpc()).extracting(TopicMessage::getJson).isEqualTo(JSON_VALUES);
    }

    @Test
    void textAndEveryFieldKeepTheirCharacters() {
        Map<String, String> headers = Map.of(AWKWARD, AWKWARD, "empty", "", "Case", "upper", "case", "lower");
        api.publish(
                "t",
                List.of(Map.of(
                        "id", AWKWARD, "key", AWKWARD, "subject", AWKWARD, "headers", headers, "text", AWKWARD)));

        Seen seen = api.read("t", 0).getFirst();
        assertThat(List.of(seen.id(), seen.key(), seen.subject(), seen.text())).containsOnly(AWKWARD);
        assertThat(seen.headers()).isEqualTo(headers);
        assertThat(seen.publishTime()).endsWith("Z");
    }

    @Test
    void bytesAndBinaryKeysComeBackAsBase64() {
        String payload = Base64.getEncoder().encodeToString(Bodies.noise(1, 4097));
        api.publish("t", List.of(Map.of("keyBase64", "/wD+", "base64", payload)));

        Seen seen = api.read("t", 0).getFirst();
        assertThat(seen.keyBase64()).isEqualTo("/wD+");
        assertThat(seen.key()).isNull();
        assertThat(seen.base64()).isEqualTo(payload);
    }

    @Test
    void theFormIsKeptEvenWhenEmptyOrAmbiguous() {
        api.publish(
                "t", List.of(Map.of("text", ""), Map.of("base64", ""), Map.of("text", "{}"), Map.of("base64", "e30=")));

        List<Seen> seen = api.read("t", 0);
        assertThat(seen).extracting(Seen::text).containsExactly("", null, "{}", null);
        assertThat(seen).extracting(Seen::base64).containsExactly(null, "", null, "e30=");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\": 1}\n[ 2 ]\n9007199254740993\n",
                "{\"a\": 1}\n[ 2 ]\n9007199254740993",
                "{\"a\": 1}\r\n[ 2 ]\r\n9007199254740993\r\n",
                "\uFEFF{\"a\": 1}\n[ 2 ]\n9007199254740993\n",
                "\n{\"a\": 1}\n\n  \r\n[ 2 ]\n9007199254740993\n\n"
            })
    void ndjsonHasOnePayloadALine(String body) {
        assertThat(ok(api.post(MESSAGES, NDJSON, body)).path("results")).hasSize(3);
        assertThat(readOverGrpc())
                .extracting(TopicMessage::getJson)
                .containsExactly("{\"a\": 1}", "[ 2 ]", "9007199254740993");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"a\":", "{} {}", "{\n}", "nope"})
    void aBadNdjsonLineIsNamedAndNothingIsStored(String line) {
        assertThat(refused(api.post(MESSAGES, NDJSON, "1\n\n" + line + "\n2\n"), Reason.INVALID_ARGUMENT))
                .containsIgnoringCase("line 3");
        assertThat(api.count("t")).isZero();
    }

    @Test
    void sixteenMebibytesPassOverRestAndGrpc() {
        byte[] payload = Bodies.noise(2, 16 * Limits.MIB);
        String base64 = Base64.getEncoder().encodeToString(payload);
        api.subscribe("s", "t", Map.of());
        api.publish("t", List.of(Map.of("base64", base64)));
        try (Grpc grpc = new Grpc(api)) {
            grpc.call(
                    TopicRpcs.PUBLISH,
                    PublishRequest.newBuilder()
                            .setWorkspace(api.workspace())
                            .setTopic("t")
                            .addMessages(TopicMessage.newBuilder().setBase64(ByteString.copyFrom(payload)))
                            .build());
        }

        // Booleans, as a failure would otherwise print 16 MiB.
        assertThat(readOverGrpc().getFirst().getBase64().equals(ByteString.copyFrom(payload)))
                .isTrue();
        assertThat(api.take("s", 2).stream().map(seen -> base64.equals(seen.base64())))
                .containsExactly(true, true);
    }

    private List<TopicMessage> readOverGrpc() {
        try (Grpc grpc = new Grpc(api)) {
            ReadRequest request = ReadRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setTopic("t")
                    .build();
            return grpc.call(TopicRpcs.READ, request).getMessagesList();
        }
    }
}
