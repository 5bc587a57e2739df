package io.cellbus.pubsub.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublishBodyTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "-1.50e+3",
                "9007199254740993",
                "null",
                "true",
                "\"\"",
                "\"a\\u0000\\\"é😀\"",
                "[ ]",
                "{ \"a\" : [1 , {}],\"a\":2}"
            })
    void aJsonPayloadKeepsItsBytesWhateverSurroundsIt(String payload) {
        for (String mark : List.of("", "\uFEFF")) {
            for (String space : List.of("", " \r\n\t")) {
                String body = mark + "{\"messages\":[{\"json\":" + space + payload + space + "},{\"json\":" + payload
                        + space + ",\"key\":\"é\"}]}";
                assertThat(parse("application/json", body.getBytes(UTF_8)))
                        .containsExactly(
                                Message.json(payload), Message.json(payload).withKey("é"));
            }
            assertThat(parse("application/x-ndjson", (mark + payload + "\r\n \n\n" + payload).getBytes(UTF_8)))
                    .containsExactly(Message.json(payload), Message.json(payload));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1]                                                | The body must be
            {"message":[]}                                     | "message" is unknown
            {"messages":[{"text":"a"},{"txt":"a"}]}            | messages[1]: The field "txt"
            {"messages":[{"key":"k"}]}                         | exactly one of
            {"messages":[{"text":"a","json":1}]}               | exactly one of
            {"messages":[{"text":1}]}                          | text must be a string
            {"messages":[{"text":"\\ud800"}]}                  | not valid Unicode
            {"messages":[{"base64":"*"}]}                      | not base64
            {"messages":[{"json":1,"headers":{"a":"","a":""}}]} | given twice
            {"messages":[{"json":{"a":}}]}                     | not valid JSON at byte
            {"messages":[{"json":1}]} {}                       | The body must be
            {"messages":[{"json":1}                            | not valid JSON
            """)
    void aBadBodyIsRefusedWithItsCause(String body, String cause) {
        assertThatThrownBy(() -> parse("application/json", body.getBytes(UTF_8)))
                .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                .hasMessageContaining(cause);
    }

    @Property(tries = 3000, seed = "2")
    void aDamagedBodyIsRefusedOrYieldsValidPayloads(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] body = """
                {"messages":[{"id":"1","json":{"a":[1,2.5,"é"]},"headers":{"h":"v"}},{"text":"t"},{"json":"s"},{"json":12}]}
                """.getBytes(UTF_8);
        for (int i = random.nextInt(3); i >= 0; i--) {
            body[random.nextInt(body.length)] =
                    random.nextBoolean() ? body[random.nextInt(body.length)] : (byte) random.nextInt();
        }
        List<Message> messages;
        try {
            messages = parse("application/json", body);
        } catch (CellbusException e) {
            assertThat(e.reason()).isEqualTo(Reason.INVALID_ARGUMENT);
            return;
        }
        for (Message message : messages) {
            Payloads.requireValid(
                    message.form(),
                    message.payload().toByteArray(),
                    0,
                    message.payload().size());
        }
    }

    private static List<Message> parse(String mediaType, byte[] body) {
        List<Message> messages = new ArrayList<>();
        PublishBody.parse(mediaType, body, messages::add);
        return messages;
    }
}
