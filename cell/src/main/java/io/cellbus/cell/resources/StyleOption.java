package io.cellbus.cell.resources;

import picocli.CommandLine.Option;

/** How a command prints one reply. */
final class StyleOption {
    enum Style {
        TABLE,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "table|json",
            description = "A table by default.")
    Style style = Style.TABLE;

    boolean isJson() {
        return style == Style.JSON;
    }
}
