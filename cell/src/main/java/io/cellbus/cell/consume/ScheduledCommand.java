package io.cellbus.cell.consume;

import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Received;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Iterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "scheduled", description = "Print the messages whose delivery time is still to come, soonest first.")
public final class ScheduledCommand extends ClientCommand {
    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Printer printer = new Printer(new FileOutputStream(FileDescriptor.out), Printer.Style.JSON);
        Iterator<Received> messages = cell.messages(topic).scheduled().iterator();
        while (messages.hasNext()) {
            printer.print(messages.next());
            printer.flush();
        }
    }
}
