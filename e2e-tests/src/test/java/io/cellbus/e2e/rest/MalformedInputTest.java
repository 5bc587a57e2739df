package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad input gets a 4xx, stores nothing and harms nothing. */
class MalformedInputTest extends SharedCellTest {
    private static final String MESSAGES = "/topics/t/messages";

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @AfterEach
    void theNextMessageIsTheFirst() {
        assertThat(api.publishTexts("t", List.of("good"))).containsExactly(new Placed(0, 0, false));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "null",
                "\"text\"",
                "{\"text\":\"a\",\"json\":1}",
                "{\"text\":{}}",
                "{\"text\":\"\\ud800\"}",
                "{\"text\":\"\u00ff\u00fe\"}",
                "{\"text\":\"\u00ed\u00a0\u0080\"}",
                "{\"json\":\"\u00c0\u0080\"}",
                "{\"json\":{\"a\":}}",
                "{\"json\":01}",
                "{\"json\":NaN}",
                "{\"json\":\"\\x\"}",
                "{\"base64\":\"not base64!\"}",
                "{\"text\":\"a\",\"id\":\"\"}",
                "{\"text\":\"a\",\"key\":\"k\",\"keyBase64\":\"aw==\"}",
                "{\"text\":\"a\",\"headers\":{\"h\":[]}}",
                "{\"text\":\"a\",\"headers\":[]}"
            })
    void oneBadMessageFailsTheWholeRequest(String message) {
        // Each character stands for one byte, so that a case can be invalid UTF-8.
        Response reply =
                api.post(MESSAGES, ("{\"messages\":[{\"text\":\"fine\"}," + message + "]}").getBytes(ISO_8859_1));
        refused(reply, Reason.INVALID_ARGUMENT);
        assertThat(stored(reply)).isEqualTo("NO");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{\"messages\":{}}",
                "{\"messages\":[{\"text\":\"cut\"}",
                "{\"messages\":[{\"text\":\"a\"}]} trailing"
            })
    void aBodyMustBeOneObject(String body) {
        refused(api.post(MESSAGES, body), Reason.INVALID_ARGUMENT);
    }

    @Test
    void anUnknownFieldOfAPublishIsNamed() {
        assertThat(refused(api.tryPublish("t", List.of(Map.of("text", "a", "kee", "k"))), Reason.INVALID_ARGUMENT))
                .contains("kee");
        assertThat(refused(api.post(MESSAGES, Map.of("mesages", List.of())), Reason.INVALID_ARGUMENT))
                .contains("mesages");
    }

    @Test
    void anUnknownContentEncodingIsRefused() {
        refused(
                api.request()
                        .header("Content-Encoding", "compress")
                        .contentType("application/json")
                        .body("{\"messages\":[{\"text\":\"a\"}]}")
                        .post(api.urlOf(MESSAGES)),
                Reason.UNSUPPORTED_ENCODING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /topics/a%20b    | {}
            /topics/a%00b    | {}
            /topics/a%2Fb    | {}
            /topics/a:dead:b | {}
            /topics/x        | {
            /topics/x        | []
            /topics/x        | {} {}
            /topics/x        | {"partitions": 0}
            /topics/x        | {"partitions": -1}
            /topics/x        | {"partitions": "many"}
            /topics/x        | {"retention": "7 days"}
            /topics/x        | {"retention": "-1s"}
            /topics/x        | {"dedupWindow": "-1s"}
            /topics/x        | {"compacted": true, "maxBytes": 1}
            /subscriptions/x | {}
            /subscriptions/x | {"topic": "t", "order": "RANDOM"}
            /subscriptions/x | {"topic": "t", "order": 9}
            /subscriptions/x | {"topic": "t", "maxAttempts": -1}
            /subscriptions/x | {"topic": "t", "ackTimeout": "-1s"}
            /subscriptions/x | {"topic": "t", "minBackoff": "10s", "maxBackoff": "1s"}
            /subscriptions/x | {"topic": "t", "deadLetterTopic": "t"}
            /tokens/x        | {"grants": [{"actions": ["FLY"], "topics": "#"}]}
            /tokens/x        | {"grants": [{"actions": ["PUBLISH"]}]}
            /tokens/x        | {"grants": [{"actions": ["PUBLISH"], "topics": "#"}], "ttl": "-1s"}
            """)
    void aBadResourceIsNotCreated(String path, String body) {
        refused(api.put(path, body), Reason.INVALID_ARGUMENT);
        assertThat(api.get(path).statusCode()).isIn(400, 404);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "partition=1",
                "partition=-1",
                "offset=-1",
                "offset=x",
                "offset=99999999999999999999",
                "limit=-1",
                "wait=soon",
                "ofset=1"
            })
    void aBadReadIsRefused(String query) {
        refused(api.get(MESSAGES + "?" + query), Reason.INVALID_ARGUMENT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pull   | {"max": -1}
            pull   | {"wait": "-1s"}
            pull   | {"maximum": 1}
            ack    | {"ackIds": ["not an ack id"]}
            ack    | {"ackIds": [""]}
            nack   | {"ackIds": ["AAAA"]}
            extend | {"ackIds": {}}
            seek   | {}
            seek   | {"offset": -1}
            seek   | {"offset": 0, "partition": 1}
            """)
    void aBadSubscriptionCallIsRefused(String verb, String body) {
        api.subscribe("s", "t", Map.of());
        refused(api.post("/subscriptions/s/" + verb, body), Reason.INVALID_ARGUMENT);
    }
}
