package io.cellbus.cell.consume;

import io.cellbus.api.Reason;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.client.Cellbus;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "latest", description = "Print a key's latest value in a compacted topic.")
public final class LatestCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TOPIC")
    String topic;

    @Parameters(index = "1", paramLabel = "KEY")
    String key;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "payload|json",
            description = "The payload as it is (the default), or the whole message as JSON.")
    Printer.Style output = Printer.Style.PAYLOAD;

    @Override
    protected void run(Cellbus cell) throws IOException {
        Printer printer = new Printer(new FileOutputStream(FileDescriptor.out), output);
        printer.print(cell.latest(topic, key)
                .orElseThrow(() -> Reason.NOT_FOUND.because("The key has no value in " + topic + ".")));
        printer.flush();
    }
}
