package io.cellbus.cell.cli;

import picocli.CommandLine.Option;

/** How a command prints one reply. */
public final class StyleOption {
    enum Style {
        TABLE,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "table|json",
            description = "A table by default.")
    Style style = Style.TABLE;

    public boolean isJson() {
        return style == Style.JSON;
    }
}
