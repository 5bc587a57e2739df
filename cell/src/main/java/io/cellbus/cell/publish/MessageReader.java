package io.cellbus.cell.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Utf8;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the input of publish into messages.
 *
 * @param template the form, and the fields that all messages share
 * @param loneArray whether an input of nothing but one JSON array is a message, rather than a mistake
 */
record MessageReader(
        Message template,
        @Nullable JsonField key,
        @Nullable JsonField id,
        @Nullable JsonField subject,
        boolean loneArray) {

    interface Sink {
        void accept(Message message) throws IOException;
    }

    /** Gives the sink each message once it is known to be good, and fails at the first that is not. */
    void read(InputStream in, Sink sink) throws IOException {
        read(in, true, sink);
    }

    /** For an input that {@link #read} has passed. The cell checks each payload again in any case. */
    void reread(InputStream in, Sink sink) throws IOException {
        read(in, false, sink);
    }

    private void read(InputStream in, boolean check, Sink sink) throws IOException {
        if (template.form() == Form.BYTES) {
            sink.accept(message(whole(in), check));
            return;
        }
        Lines lines = new Lines(in, Limits.PAYLOAD_BYTES);
        Message message = next(lines, check);
        if (message != null
                && !loneArray
                && template.form() == Form.JSON
                && firstByte(Region.of(message.payload())) == '[') {
            message = passUnlessAlone(message, lines, check, sink);
        }
        for (; message != null; message = next(lines, check)) {
            sink.accept(message);
        }
    }

    /** Only a second line tells a file that is one array from a file with an array on each line. */
    private Message passUnlessAlone(Message array, Lines lines, boolean check, Sink sink) throws IOException {
        long number = lines.number();
        Message second = next(lines, check);
        if (second == null) {
            throw Reason.INVALID_ARGUMENT
                    .because("The input is one JSON array, and publish takes one message a line. Split it with"
                            + " `jq -c '.[]'`, or send it as one message with --whole-array.")
                    .at("line " + number);
        }
        sink.accept(array);
        return second;
    }

    private @Nullable Message next(Lines lines, boolean check) throws IOException {
        try {
            Region line = lines.next();
            while (line != null && template.form() == Form.JSON && firstByte(line) < 0) {
                line = lines.next();
            }
            if (line != null && check) {
                requireValid(line, lines.number() == 1);
            }
            return line == null ? null : message(line, check);
        } catch (CellbusException e) {
            throw e.at("line " + lines.number());
        }
    }

    private Message message(Region payload, boolean check) throws IOException {
        Message message = new Message(
                id == null ? null : id.in(payload),
                key == null ? template.key() : Message.utf8("The key", key.in(payload)),
                subject == null ? template.subject() : subject.in(payload),
                template.headers(),
                template.form(),
                payload.toByteString(),
                null,
                false,
                template.timing(),
                template.schemaVersion());
        if (check && (key != null || id != null || subject != null)) {
            BatchBuilder.requireValidFields(message);
        }
        return message;
    }

    private void requireValid(Region line, boolean first) {
        // UTF-16 with no byte-order mark is well-formed UTF-8, but has a NUL in its first character.
        if (first && start(line).matches("(?s)(\u00ff\u00fe|\u00fe\u00ff|\0|.\0).*")) {
            throw Reason.INVALID_ARGUMENT.because("The input is UTF-16 or binary, and not UTF-8. Convert it, as with"
                    + " `iconv -f UTF-16 -t UTF-8`, or send it as one message with --format bytes.");
        }
        try {
            Payloads.requireValid(template.form(), line.array(), line.start(), line.length());
        } catch (CellbusException e) {
            throw Reason.INVALID_ARGUMENT.because(e.getMessage() + " " + fix(line), e);
        }
    }

    private String fix(Region line) {
        if (start(line).startsWith("\u001f\u008b")) {
            return "The input is compressed; pipe it through `gunzip -c`.";
        }
        if (!Utf8.isWellFormed(line.array(), line.start(), line.length())) {
            return "Convert the input, as with `iconv -t UTF-8`, or send it as one message with --format bytes.";
        }
        if (new String(line.array(), line.start(), line.length(), ISO_8859_1).contains("\r")) {
            return "Lines must end with LF or CRLF, and not CR alone; convert them with `tr '\\r' '\\n'`.";
        }
        return switch (firstByte(line)) {
            case '[' ->
                "Each line must be one whole JSON value: split an array with `jq -c '.[]'`, or send the lines as"
                        + " they are with --format text.";
            case '{' ->
                "Each line must be one whole JSON value: compact a pretty-printed document with `jq -c .`, or send"
                        + " the lines as they are with --format text.";
            default -> "To send lines that are not JSON, use --format text.";
        };
    }

    private static Region whole(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(Limits.PAYLOAD_BYTES + 1);
        if (bytes.length > Limits.PAYLOAD_BYTES) {
            throw Reason.TOO_LARGE.because(
                    "The input is larger than the " + Limits.PAYLOAD_BYTES + " bytes that a message may have.");
        }
        return Region.of(bytes);
    }

    private static String start(Region line) {
        return new String(line.array(), line.start(), Math.min(2, line.length()), ISO_8859_1);
    }

    /** The first that is not white space, or -1. */
    private static int firstByte(Region line) {
        for (int i = line.start(); i < line.end(); i++) {
            int next = Byte.toUnsignedInt(line.array()[i]);
            if (next != ' ' && next != '\t' && next != '\r') {
                return next;
            }
        }
        return -1;
    }
}
