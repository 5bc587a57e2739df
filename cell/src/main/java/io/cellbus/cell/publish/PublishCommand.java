package io.cellbus.cell.publish;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Input;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "publish", description = "Send a file or standard input, one message a line.")
public final class PublishCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TOPIC", description = "Created if it is missing.")
    String topic;

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
    String file = "-";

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

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header on every message; may repeat.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(names = "--compression", paramLabel = "none|lz4|zstd", description = "Default: lz4.")
    Codec compression = Codec.LZ4;

    @Option(names = "--whole-array", description = "Accept an input that is one JSON array, as one message.")
    boolean wholeArray;

    @Override
    protected void run(Cellbus cell) throws IOException {
        MessageReader reader = reader();
        Input input = new Input(file);
        Upload upload = new Upload(cell, topic, compression);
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
        Terminal.print(upload.summary() + "\n");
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

    private MessageReader reader() {
        if (key != null && keyField != null) {
            throw Reason.INVALID_ARGUMENT.because("Give --key or --key-field, not both.");
        }
        if (format != Form.JSON && (keyField != null || idField != null)) {
            throw Reason.INVALID_ARGUMENT.because("--key-field and --id-field need --format json.");
        }
        Message template = new Message(
                null,
                key == null ? null : Message.utf8("The key", key),
                subject,
                headers,
                format,
                ByteString.EMPTY,
                null);
        MessageReader.requireFieldsFit(template);
        return new MessageReader(
                template,
                keyField == null ? null : new JsonField("--key-field", keyField),
                idField == null ? null : new JsonField("--id-field", idField),
                wholeArray);
    }
}
