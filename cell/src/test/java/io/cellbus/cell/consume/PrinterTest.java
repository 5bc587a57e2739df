package io.cellbus.cell.consume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.client.Received;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PrinterTest {
    @Test
    void payloadsComeOutByteForByte() throws IOException {
        assertThat(print(Printer.Style.PAYLOAD, Message.bytes(new byte[] {-1, 0, '\r'}), Message.text("")))
                .containsExactly(-1, 0, '\r', '\n', '\n');
    }

    @Test
    void wholeMessagesTakeOneLineEach() throws IOException {
        byte[] printed = print(
                Printer.Style.JSON,
                Message.json("{\"n\":\n9007199254740993,\"s\":\"😀\"}")
                        .withId("i")
                        .withKey("k")
                        .withHeader("h", "v"),
                Message.bytes(new byte[] {-1}).withKey(ByteString.fromHex("ff")).withSubject("s"),
                Message.text("a\nb"));
        String assigned = "\"partition\":1,\"offset\":\"7\",\"publishTime\":\"1970-01-01T00:00:00Z\",\"attempt\":2";
        assertThat(new String(printed, UTF_8)).isEqualTo("""
                {"id":"i","key":"k","headers":{"h":"v"},"json":{"n": 9007199254740993,"s":"😀"},ASSIGNED}
                {"keyBase64":"/w==","subject":"s","base64":"/w==",ASSIGNED}
                {"text":"a\\nb",ASSIGNED}
                """.replace("ASSIGNED", assigned));
    }

    @Test
    void afterOneFailedWriteNoFlushSucceeds() {
        OutputStream fullOnce = new OutputStream() {
            private boolean failed;

            @Override
            public void write(int next) throws IOException {
                write(new byte[] {(byte) next}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                if (!failed) {
                    failed = true;
                    throw new IOException("No space left on device");
                }
            }
        };
        Printer printer = new Printer(fullOnce, Printer.Style.PAYLOAD);
        printer.print(received(Message.bytes(new byte[1 << 20])));
        assertThatThrownBy(printer::flush).hasMessageContaining("No space left");
        printer.print(received(Message.text("next")));
        assertThatThrownBy(printer::flush).hasMessageContaining("No space left");
    }

    private static byte[] print(Printer.Style style, Message... messages) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Printer printer = new Printer(out, style);
        for (Message message : messages) {
            printer.print(received(message));
        }
        printer.flush();
        return out.toByteArray();
    }

    private static Received received(Message message) {
        return new Received(message, 1, 7, Instant.EPOCH, 2, null);
    }
}
