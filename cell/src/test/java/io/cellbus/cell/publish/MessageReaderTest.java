package io.cellbus.cell.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class MessageReaderTest {
    private static final MessageReader JSON = reader(Form.JSON);
    private static final MessageReader TEXT = reader(Form.TEXT);

    @Property(seed = "1", tries = 60)
    void lineEndsMarksBlanksAndReadSizesChangeNothing(
            @ForAll @Size(max = 8) List<@IntRange(max = 300_000) Integer> lengths,
            @ForAll boolean crlf,
            @ForAll boolean mark,
            @ForAll boolean blanks,
            @ForAll boolean lastNewline,
            @ForAll @IntRange(min = 1, max = 70_000) int readSize)
            throws IOException {
        List<String> lines = lengths.stream()
                .map(n -> " {\"a\": \"é" + "x".repeat(n) + "\"} ")
                .toList();
        String end = (crlf ? "\r\n" : "\n") + (blanks ? " \t\n\n" : "");
        byte[] file = ((mark ? "\ufeff" : "") + String.join(end, lines) + (lastNewline ? end : "")).getBytes(UTF_8);
        InputStream trickle = new ByteArrayInputStream(file) {
            @Override
            public synchronized int read(byte[] to, int start, int length) {
                return super.read(to, start, Math.min(length, readSize));
            }
        };
        List<Message> messages = new ArrayList<>();
        JSON.read(trickle, messages::add);
        assertThat(messages.stream().map(Message::payloadText)).containsExactlyElementsOf(lines);
    }

    @Test
    void aLineGoesOutBeforeMoreInputIsAskedFor() {
        List<String> seen = new ArrayList<>();
        InputStream stalled = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("stalled");
            }

            @Override
            public int read(byte[] to, int start, int length) throws IOException {
                return read();
            }
        };
        InputStream pipe = new SequenceInputStream(new ByteArrayInputStream("1\n".getBytes(UTF_8)), stalled);
        assertThatThrownBy(() -> JSON.read(pipe, message -> seen.add(message.payloadText())))
                .hasMessage("stalled");
        assertThat(seen).containsExactly("1");
    }

    @Test
    void textKeepsItsBlankLines() throws IOException {
        assertThat(read(TEXT, "a\r\n\n b\n")).extracting(Message::payloadText).containsExactly("a", "", " b");
    }

    @Test
    void bytesAreOneMessage() throws IOException {
        assertThat(read(reader(Form.BYTES), "\ufeffa\r\nb\n"))
                .extracting(Message::payloadText)
                .containsExactly("\ufeffa\r\nb\n");
    }

    @Test
    void onlyAnArrayThatIsAloneIsRefused() throws IOException {
        assertThatThrownBy(() -> read(JSON, "\n[{\"a\":1},{\"a\":2}]\n\n"))
                .hasMessageContainingAll("line 2", "jq -c '.[]'");
        assertThat(read(JSON, "[1]\n[2]\n")).extracting(Message::payloadText).containsExactly("[1]", "[2]");
        assertThat(read(new MessageReader(JSON.template(), null, null, null, true), "[1]"))
                .hasSize(1);
    }

    @Test
    void aMistakeNamesItsLineAndItsFix() {
        assertThatThrownBy(() -> read(JSON, "1\n\nhello\n")).hasMessageContainingAll("line 3", "--format text");
        assertThatThrownBy(() -> read(JSON, "{\n \"a\": 1\n}\n")).hasMessageContainingAll("line 1", "pretty-printed");
        assertThatThrownBy(() -> read(JSON, "[\n 1\n]\n")).hasMessageContainingAll("line 1", "array");
        assertThatThrownBy(() -> read(JSON, "{}\r{}\r")).hasMessageContaining("CR alone");
        assertThatThrownBy(() -> read(JSON, "{}\n".getBytes(UTF_16))).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> read(TEXT, "ab\n".getBytes(UTF_16LE))).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> read(TEXT, "a\né\n".getBytes(ISO_8859_1))).hasMessageContainingAll("line 2", "iconv");
    }

    @Test
    void aLineMayBeAsLongAsAPayload() throws IOException {
        String longest = "x".repeat(Limits.PAYLOAD_BYTES);
        assertThat(read(TEXT, longest + "\r\n").getFirst().payload().size()).isEqualTo(Limits.PAYLOAD_BYTES);
        assertThatThrownBy(() -> read(TEXT, "a\n" + longest + "x")).hasMessageContainingAll("line 2", "longer");
    }

    @Test
    void subjectsComeFromAField() throws IOException {
        MessageReader reader =
                new MessageReader(JSON.template(), null, null, new JsonField("--subject-field", "s"), false);
        assertThat(read(reader, "{\"s\": \"eu.paid\"}\r\n{\"s\": \"\"}"))
                .extracting(Message::subject)
                .containsExactly("eu.paid", "");
        assertThatThrownBy(() -> read(reader, "{}")).hasMessageContainingAll("line 1", "--subject-field");
        assertThatThrownBy(() -> read(reader, "{\"s\": \"" + "x".repeat(Limits.SUBJECT_BYTES + 1) + "\"}"))
                .hasMessageContainingAll("line 1", "The subject");
    }

    @Test
    void keysAndIdsComeFromFields() throws IOException {
        MessageReader reader = new MessageReader(
                JSON.template(), new JsonField("--key-field", "a.b"), new JsonField("--id-field", "n"), null, false);
        List<Message> messages = read(reader, """
                {"x": {"n": 0}, "a": {"c": [1], "b": "é"}, "n": 9007199254740993}
                {"a": {}, "a.b": true, "n": 1.10}
                """);
        assertThat(messages).extracting(message -> message.key().toStringUtf8()).containsExactly("é", "true");
        assertThat(messages).extracting(Message::id).containsExactly("9007199254740993", "1.10");
        assertThatThrownBy(() -> read(reader, "{\"a.b\": 1, \"n\": null}"))
                .hasMessageContainingAll("line 1", "--id-field");
        assertThatThrownBy(() -> read(reader, "{\"a.b\": 1, \"n\": \"\"}")).hasMessageContainingAll("line 1", "empty");
    }

    private static MessageReader reader(Form form) {
        return new MessageReader(Message.of(form, ByteString.EMPTY), null, null, null, false);
    }

    private static List<Message> read(MessageReader reader, String input) throws IOException {
        return read(reader, input.getBytes(UTF_8));
    }

    private static List<Message> read(MessageReader reader, byte[] input) throws IOException {
        List<Message> messages = new ArrayList<>();
        reader.read(new ByteArrayInputStream(input), messages::add);
        return messages;
    }
}
