package io.cellbus.cell.resources;

import com.google.protobuf.Message;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.HoldNames;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Show one resource, or all of a kind.")
public final class GetCommand extends ClientCommand {
    enum Output {
        TABLE,
        JSON,
        YAML
    }

    @Parameters(index = "0", paramLabel = "KIND", description = "Such as topics or subscriptions.")
    String kindName;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME")
    @Nullable
    String name;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "table|json|yaml",
            description = "The default is table. apply takes the YAML.")
    Output output = Output.TABLE;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Kind kind = Kind.named(kindName);
        Catalog catalog = new Catalog(cell, kind, cell.workspace());
        List<Message> found = name == null ? catalog.list() : List.of(catalog.get(name));
        Terminal.print(
                switch (output) {
                    case TABLE -> Rendering.table(kind, found);
                    case JSON -> name == null ? Rendering.json(kind, found) : Rendering.json(found.getFirst());
                    case YAML -> Rendering.yaml(kind, name == null ? withoutReserved(found) : found);
                });
    }

    /** An exchange makes its inbox and its router's subscription, and a query its holds. Apply may not. */
    private static List<Message> withoutReserved(List<Message> resources) {
        return resources.stream()
                .filter(resource -> !ExchangeTopics.isRoutersOwn(Fields.text(resource, Fields.NAME)))
                .filter(resource -> !HoldNames.isHold(Fields.text(resource, Fields.NAME)))
                .toList();
    }
}
