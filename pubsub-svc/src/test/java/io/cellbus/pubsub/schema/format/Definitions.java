package io.cellbus.pubsub.schema.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.primitives.Bytes;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.junit.jupiter.api.function.Executable;

/** Shorthands for the tests of each format. */
final class Definitions {
    private Definitions() {}

    /** Single quotes stand for double ones. */
    static Definition compile(Schema.Type type, String text) {
        return Definition.compile(Schema.newBuilder()
                .setType(type)
                .setDefinition(text.replace('\'', '"'))
                .build());
    }

    static Region json(String text) {
        return Region.of(text.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
    }

    /** Amid other bytes, as in a batch. */
    static Region amid(byte[] payload) {
        return new Region(Bytes.concat(new byte[3], payload, new byte[20]), 3, payload.length);
    }

    static Region hex(String digits) {
        return amid(HexFormat.of().parseHex(digits.replace(" ", "")));
    }

    static void validate(Definition definition, Form form, Region payload) {
        definition.validate(form, payload, new Effort(payload.length()));
    }

    static boolean accepts(Definition definition, Form form, Region payload) {
        try {
            validate(definition, form, payload);
            return true;
        } catch (CellbusException e) {
            assertThat(e.reason()).as(e.getMessage()).isIn(Reason.SCHEMA_VIOLATION, Reason.TOO_LARGE);
            return false;
        }
    }

    static String refused(Reason reason, Executable action) {
        CellbusException refusal = assertThrows(CellbusException.class, action);
        assertThat(refusal.reason()).as(refusal.getMessage()).isEqualTo(reason);
        return refusal.problem().getDetail();
    }

    /** The field that keeps the reader from reading the writer's messages, or "ok". */
    static String brokenField(Definition writer, Definition reader) {
        return reader.cannotRead(writer)
                .map(broken -> broken.substring(0, broken.indexOf(':')))
                .orElse("ok");
    }
}
