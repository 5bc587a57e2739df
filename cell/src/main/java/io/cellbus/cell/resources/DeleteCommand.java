package io.cellbus.cell.resources;

import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Delete a resource, with all that it holds.")
public final class DeleteCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "KIND", description = "Such as topic or subscription.")
    String kindName;

    @Parameters(index = "1", paramLabel = "NAME")
    String name;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Kind kind = Kind.named(kindName);
        new Catalog(cell, kind, cell.workspace()).delete(name);
        Terminal.print(kind.noun() + " " + name + " deleted\n");
    }
}
