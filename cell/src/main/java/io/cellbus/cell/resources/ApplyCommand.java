package io.cellbus.cell.resources;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Input;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "apply", description = "Create or change the resources that a YAML file describes.")
public final class ApplyCommand extends ClientCommand {
    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = "Documents with kind, name and the REST body's fields; - is standard input.")
    String file;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Input input = new Input(file);
        List<Document> documents;
        try (InputStream yaml = input.open()) {
            documents = Manifest.read(yaml, input.toString(), cell.workspace());
        }
        for (Document document : documents) {
            try {
                Terminal.print(document.title() + " " + apply(cell, document) + "\n");
            } catch (CellbusException e) {
                throw e.at(document.place() + ", " + document.title());
            }
        }
    }

    private static String apply(Cellbus cell, Document document) {
        Catalog catalog = new Catalog(cell, document.kind(), document.workspace());
        Optional<Message> before = catalog.find(document.name());
        Message after = catalog.put(document.resource());
        String secret = Fields.text(after, Fields.SECRET);
        if (!secret.isEmpty()) {
            return "created; its secret, shown only now: " + secret;
        }
        return before.map(old ->
                        Fields.text(old, Fields.ETAG).equals(Fields.text(after, Fields.ETAG)) ? "unchanged" : "changed")
                .orElse("created");
    }
}
