package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is at a limit passes; what is past it gets a 4xx and stores nothing. */
class LimitsTest extends SharedCellTest {
    private static final String MESSAGES = "/topics/t/messages";
    private static final String NDJSON = "application/x-ndjson";

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @ParameterizedTest
    @CsvSource({"key," + Limits.KEY_BYTES, "id," + Limits.ID_BYTES, "subject," + Limits.SUBJECT_BYTES})
    void aFieldIsLimitedInBytes(String field, int limit) {
        String full = "é".repeat(limit / 2);
        assertThat(tooLarge(api.tryPublish("t", List.of(text("fine"), Map.of(field, full + "x", "text", "")))))
                .contains(field, Integer.toString(limit));
        assertThat(api.publish("t", List.of(Map.of(field, full, "text", "")))).hasSize(1);
    }

    @Test
    void thePayloadIsLimited() {
        String full = "x".repeat(Limits.PAYLOAD_BYTES);
        assertThat(tooLarge(api.tryPublish("t", List.of(text("fine"), text(full + "x")))))
                .contains(Integer.toString(Limits.PAYLOAD_BYTES));
        assertThat(api.publishTexts("t", List.of(full, full))).hasSize(2);
    }

    @Test
    void theHeadersAreLimitedTogether() {
        String half = "x".repeat(Limits.HEADERS_BYTES / 2);
        assertThat(tooLarge(api.tryPublish("t", List.of(Map.of("headers", Map.of("a", half, "b", half), "text", "")))))
                .contains("headers");
        assertThat(api.publish("t", List.of(Map.of("headers", Map.of("a", half), "text", ""))))
                .hasSize(1);
    }

    @Test
    void theNumberOfMessagesIsLimited() {
        String full = "1\n".repeat(Limits.MESSAGES_PER_REQUEST);
        tooLarge(api.post(MESSAGES, NDJSON, full + "1\n"));
        assertThat(api.post(MESSAGES, NDJSON, full).asByteArray()).isNotEmpty();
        assertThat(api.count("t")).isEqualTo(Limits.MESSAGES_PER_REQUEST);
    }

    @ParameterizedTest
    @CsvSource({"" + (Limits.JSON_DEPTH + 1), "200000"})
    void nestingIsLimited(int depth) {
        String nested = "[".repeat(depth) + "]".repeat(depth);
        assertThat(api.post(MESSAGES, NDJSON, nested).statusCode()).isIn(400, 413);
        assertThat(api.post(MESSAGES, "{\"messages\":[{\"json\":" + nested + "}]}")
                        .statusCode())
                .isIn(400, 413);
        assertThat(api.put("/topics/x", "{\"retention\":" + nested + "}").statusCode())
                .isIn(400, 413);
        assertThat(api.count("t")).isZero();
    }

    @Test
    void aRequestIsLimitedWithOrWithoutItsLengthGiven() {
        String line = "\"" + "x".repeat(Limits.MIB) + "\"\n";
        byte[] body = line.repeat(Limits.REQUEST_BYTES / Limits.MIB).getBytes(UTF_8);
        tooLarge(api.post(MESSAGES, NDJSON, body));
        tooLarge(api.request()
                .contentType(NDJSON)
                .body(new ByteArrayInputStream(body))
                .post(api.urlOf(MESSAGES)));
        tooLarge(api.put("/topics/x", "{" + " ".repeat(Limits.SMALL_REQUEST_BYTES) + "}"));
    }

    @Test
    void aHugeRequestIsRefusedBeforeItsBody() throws IOException {
        try (Socket socket = startPost(10_000_000_000L)) {
            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 413");
        }
    }

    @Test
    void abandonedUploadsStoreNothingAndKeepNoMemory() throws IOException {
        // Far more in all than a server can set aside at once.
        for (int upload = 0; upload < 200; upload++) {
            try (Socket socket = startPost(Limits.REQUEST_BYTES)) {
                socket.getOutputStream().write("1\n2\n".getBytes(UTF_8));
            }
        }
        publishOnceAdmitted(Bodies.encode(Map.of("messages", List.of(text("x".repeat(8 * Limits.MIB))))));
        assertThat(api.count("t")).isEqualTo(1);
    }

    @Test
    void namesPartitionsAndWaitsAreLimited() {
        String name = "n".repeat(Limits.NAME_LENGTH);
        refused(api.put("/topics/" + name + "n", "{}"), Reason.INVALID_ARGUMENT);
        refused(api.put("/topics/x", Map.of("partitions", Limits.PARTITIONS + 1)), Reason.INVALID_ARGUMENT);
        refused(api.get(MESSAGES + "?wait=" + (Limits.WAIT.toSeconds() + 1) + "s"), Reason.INVALID_ARGUMENT);

        api.createTopic(name, Limits.PARTITIONS);
        api.subscribe(name, name, Map.of());
        api.publish(
                name,
                Bodies.numbers(0, 3000).stream().map(n -> Bodies.keyed(n, n)).toList());
        api.ack(name, api.take(name, 3000));
        assertThat(api.lag(name)).isZero();
        ok(api.get("/topics/" + name + ":dead:" + name));
        ok(api.delete("/topics/" + name));
    }

    @Test
    void manyLargeRequestsAtOnceAreStoredOrToldToWait() {
        byte[] body = Bodies.encode(Map.of("messages", List.of(text(Bodies.noiseText(3, 12 * Limits.MIB)))));
        Concurrently.run(24, _ -> publishOnceAdmitted(body));
        assertThat(api.count("t")).isEqualTo(24);
    }

    private Response publishOnceAdmitted(byte[] body) {
        Response reply = await("admission")
                .until(
                        () -> api.post(MESSAGES, body),
                        attempt ->
                                attempt.statusCode() != 429 || !stored(attempt).equals("NO"));
        ok(reply);
        return reply;
    }

    private String tooLarge(Response reply) {
        String detail = refused(reply, Reason.TOO_LARGE);
        assertThat(stored(reply)).isEqualTo("NO");
        assertThat(api.count("t")).isZero();
        return detail;
    }

    private Socket startPost(long length) throws IOException {
        URI url = URI.create(api.urlOf(MESSAGES));
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort());
        socket.setSoTimeout((int) Eventually.BOUND.toMillis());
        String head = String.join(
                "\r\n",
                "POST " + url.getPath() + " HTTP/1.1",
                "Host: " + url.getAuthority(),
                "Authorization: Bearer " + api.token(),
                "Content-Type: " + NDJSON,
                "Content-Length: " + length,
                "\r\n");
        socket.getOutputStream().write(head.getBytes(UTF_8));
        return socket;
    }
}
