package io.cellbus.cell.consume;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import picocli.CommandLine.Option;

/** How a command prints messages. */
final class OutputOption {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "payload|json",
            description = "Each payload as it is (the default), or each whole message as JSON.")
    Printer.Style style = Printer.Style.PAYLOAD;

    Printer printer() {
        return new Printer(new FileOutputStream(FileDescriptor.out), style);
    }
}
