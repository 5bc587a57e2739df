package io.cellbus.cell.publish;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.Timing;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.DurationOption;
import io.cellbus.cell.cli.Input;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "publish", description = "Send a file or standard input, one message a line.")
public final class PublishCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "A topic, which is created if it is missing.")
    String name;

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
    String file = "-";

    @Option(names = "--exchange", description = "NAME is an exchange, which routes the messages.")
    boolean exchange;

    @Option(
            names = "--format",
            paramLabel = "json|text|bytes",
            description = "What a line is (default: json). bytes sends the whole input as one message.")
    Form format = Form.JSON;

    @Option(names = "--key", paramLabel = "KEY", description = "The key of every message.")
    @Nullable
    String key;

    @Option(
            names = "--key-field",
            paramLabel = "NAME",
            description = "Take each key from this JSON field, such as user.id.")
    @Nullable
    String keyField;

    @Option(
            names = "--id-field",
            paramLabel = "NAME",
            description = "Take each id from this JSON field; a repeated id is stored once.")
    @Nullable
    String idField;

    @Option(names = "--subject", paramLabel = "SUBJECT", description = "The subject of every message.")
    @Nullable
    String subject;

    @Option(names = "--subject-field", paramLabel = "NAME", description = "Take each subject from this JSON field.")
    @Nullable
    String subjectField;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header on every message; may repeat.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(names = "--deliver-time", paramLabel = "TIME", description = "Hold back until 2030-01-31T09:00:00Z, say.")
    @Nullable
    Instant deliverTime;

    @Option(
            names = "--delay",
            paramLabel = "DURATION",
            converter = DurationOption.class,
            description = "Hold back for 90s, 15m or 7d, say.")
    @Nullable
    Duration delay;

    @Option(names = "--expire-time", paramLabel = "TIME", description = "Do not deliver from then on.")
    @Nullable
    Instant expireTime;

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            converter = DurationOption.class,
            description = "Deliver only for this long once due.")
    @Nullable
    Duration ttl;

    @Option(
            names = "--schema-version",
            paramLabel = "N",
            description = "The version of the topic's schema that the messages follow.")
    int schemaVersion;

    @Option(names = "--tombstone", description = "Delete the key that --key gives, and read no input.")
    boolean tombstone;

    @Option(names = "--compression", paramLabel = "none|lz4|zstd", description = "Default: lz4.")
    Codec compression = Codec.LZ4;

    @Option(names = "--whole-array", description = "Accept an input that is one JSON array, as one message.")
    boolean wholeArray;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Upload upload =
                new Upload(exchange ? Destination.exchange(cell, name) : Destination.topic(cell, name), compression);
        if (tombstone) {
            upload.send(tombstone());
            upload.finish();
        } else {
            sendInput(upload);
        }
        Terminal.print(upload.summary() + "\n");
    }

    private void sendInput(Upload upload) throws IOException {
        MessageReader reader = reader();
        Input input = new Input(file);
        try (InputStream in = input.open();
                Progress progress = new Progress(upload)) {
            try {
                if (input.canBeReadTwice()) {
                    checkThenSend(reader, in, input, upload, progress);
                } else {
                    reader.read(in, upload::send);
                }
            } catch (CellbusException e) {
                throw upload.abandon(upload.hasFailed() ? e : e.at(input.toString()));
            }
            upload.finish();
        }
    }

    private static void checkThenSend(
            MessageReader reader, InputStream in, Input input, Upload upload, Progress progress) throws IOException {
        CountingInputStream checked = new CountingInputStream(in);
        reader.read(checked, _ -> progress.checkedOne());
        // What was appended to the file since has not been checked.
        try (InputStream again = ByteStreams.limit(input.open(), checked.getCount())) {
            reader.reread(again, upload::send);
        }
    }

    private Message tombstone() {
        if (key == null || readsFields() || !file.equals("-")) {
            throw Reason.INVALID_ARGUMENT.because(
                    "--tombstone needs --key, and takes no FILE, --key-field, --id-field or --subject-field.");
        }
        return template(Form.BYTES);
    }

    private Message template(Form form) {
        Message template = new Message(
                null,
                key == null ? null : Message.utf8("The key", key),
                subject,
                headers,
                form,
                ByteString.EMPTY,
                null,
                tombstone,
                new Timing(deliverTime, delay, expireTime, ttl),
                schemaVersion);
        BatchBuilder.requireValidFields(template);
        return template;
    }

    private MessageReader reader() {
        if (key != null && keyField != null) {
            throw Reason.INVALID_ARGUMENT.because("Give --key or --key-field, not both.");
        }
        if (subject != null && subjectField != null) {
            throw Reason.INVALID_ARGUMENT.because("Give --subject or --subject-field, not both.");
        }
        if (format != Form.JSON && readsFields()) {
            throw Reason.INVALID_ARGUMENT.because("--key-field, --id-field and --subject-field need --format json.");
        }
        return new MessageReader(
                template(format),
                keyField == null ? null : new JsonField("--key-field", keyField),
                idField == null ? null : new JsonField("--id-field", idField),
                subjectField == null ? null : new JsonField("--subject-field", subjectField),
                wholeArray);
    }

    private boolean readsFields() {
        return keyField != null || idField != null || subjectField != null;
    }
}
