package io.cellbus.cell.cli;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A duration as people write it: 0.5s, 90s, 15m, 1h30m or 7d. */
public final class DurationOption implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        try {
            return Duration.parse(text.replaceFirst("^(\\d+d)?", "P$1T").replaceFirst("T$", ""));
        } catch (DateTimeParseException e) {
            throw new TypeConversionException("'" + text + "' is not a duration such as 90s, 15m, 1h30m or 7d");
        }
    }
}
