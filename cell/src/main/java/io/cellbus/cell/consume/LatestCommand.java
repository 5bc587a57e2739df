package io.cellbus.cell.consume;

import io.cellbus.api.Reason;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "latest", description = "Print a key's latest value in a compacted topic.")
public final class LatestCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TOPIC")
    String topic;

    @Parameters(index = "1", paramLabel = "KEY")
    String key;

    @Mixin
    OutputOption output = new OutputOption();

    @Override
    protected void run(Cellbus cell) throws IOException {
        Printer printer = output.printer();
        printer.print(cell.latest(topic, key)
                .orElseThrow(() -> Reason.NOT_FOUND.because("The key has no value in " + topic + ".")));
        printer.flush();
    }
}
