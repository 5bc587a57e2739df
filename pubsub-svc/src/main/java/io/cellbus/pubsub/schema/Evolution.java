package io.cellbus.pubsub.schema;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import io.cellbus.pubsub.schema.format.Definition;
import java.util.List;
import java.util.Optional;

/** Whether a definition may follow a schema's versions. It does no I/O, but may compute for long. */
final class Evolution {
    static final int MAX_VERSIONS = 1000;

    private static final int MAX_TOTAL_BYTES = 16 * Limits.MIB;

    private Evolution() {}

    /** @param earlier newest first */
    static void requireAllowed(Schema next, List<Schema> earlier) {
        long bytes = next.getSerializedSize()
                + earlier.stream().mapToLong(Schema::getSerializedSize).sum();
        if (earlier.size() >= MAX_VERSIONS || bytes > MAX_TOTAL_BYTES) {
            throw Reason.TOO_LARGE.because("A schema has at most " + MAX_VERSIONS + " versions, of " + MAX_TOTAL_BYTES
                    + " bytes in all. Start another schema.");
        }
        Definition proposed = Definition.compile(next);
        boolean backward = promises(next, Schema.Compatibility.BACKWARD);
        boolean forward = promises(next, Schema.Compatibility.FORWARD);
        for (Schema version : earlier) {
            if (!backward && !forward) {
                return;
            }
            Definition old = Definition.compile(version);
            if (backward) {
                requireReads(
                        proposed,
                        old,
                        "The new definition (the reader) cannot read messages of version " + version.getVersion()
                                + " (the writer).");
            }
            if (forward) {
                requireReads(
                        old,
                        proposed,
                        "Version " + version.getVersion()
                                + " (the reader) cannot read messages of the new definition (the writer).");
            }
            // A version that made no promise may have broken with all before it.
            backward &= promises(version, Schema.Compatibility.BACKWARD);
            forward &= promises(version, Schema.Compatibility.FORWARD);
        }
    }

    private static boolean promises(Schema schema, Schema.Compatibility direction) {
        return schema.getCompatibility() == direction || schema.getCompatibility() == Schema.Compatibility.FULL;
    }

    private static void requireReads(Definition reader, Definition writer, String otherwise) {
        Optional<String> broken;
        try {
            broken = reader.cannotRead(writer);
        } catch (StackOverflowError e) {
            broken = Optional.of("They nest too deeply to be compared.");
        }
        if (broken.isPresent()) {
            throw Reason.INCOMPATIBLE_SCHEMA.because(
                    otherwise + " " + broken.get() + " Change that, or set compatibility to NONE.");
        }
    }
}
