package io.cellbus.api.batch;

import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import java.time.Instant;

/** What the fields of a published record must satisfy. A {@link BatchBuilder} writes no other. */
public final class FieldRules {
    private static final int SERVER_FIELDS = Field.GAP.bit() | Field.ORIGIN.bit() | Field.TRACE_CONTEXT.bit();

    private FieldRules() {}

    /** For a record that someone else encoded. */
    public static void check(RecordReader record, int headersLimit) {
        if ((record.fieldBits() & SERVER_FIELDS) != 0) {
            throw Reason.INVALID_ARGUMENT.because("It has a field that publishers cannot set.");
        }
        if (record.has(Field.ID)) {
            requireId(record.length(Field.ID));
        }
        Limits.requireBytes("The key", record.length(Field.KEY), Limits.KEY_BYTES);
        Limits.requireBytes("The source", record.length(Field.SOURCE), Limits.ID_BYTES);
        Limits.requireBytes("The total of the headers", record.length(Field.HEADERS), headersLimit);
        checkText("The id", record, Field.ID, Limits.ID_BYTES);
        checkText("The subject", record, Field.SUBJECT, Limits.SUBJECT_BYTES);
        record.forEachHeader((name, value) -> {
            checkText("A header's name", name);
            checkText("A header's value", value);
        });
        if (record.isTombstone()) {
            requireTombstone(
                    record.has(Field.KEY), record.form(), record.payloadLength() + record.length(Field.TOMBSTONE));
        }
        if (record.isTimed()) {
            record.timing().resolve(Instant.now());
        }
        if (record.has(Field.SCHEMA_VERSION)) {
            requireSchemaVersion(record.schemaVersion());
        }
    }

    static void requireId(int bytes) {
        if (bytes == 0) {
            throw Reason.INVALID_ARGUMENT.because("The id is empty; give one, or leave it out.");
        }
    }

    static void requireTombstone(boolean keyed, Form form, int payloadBytes) {
        if (!keyed) {
            throw Reason.INVALID_ARGUMENT.because("A tombstone needs the key that it deletes.");
        }
        if (form != Form.BYTES || payloadBytes != 0) {
            throw Reason.INVALID_ARGUMENT.because("A tombstone has no payload.");
        }
    }

    static void requireSchemaVersion(int version) {
        if (version < 1) {
            throw Reason.INVALID_ARGUMENT.because("schemaVersion is " + version + "; versions count from 1.");
        }
    }

    private static void checkText(String what, RecordReader record, Field field, int limit) {
        if (record.has(field)) {
            Limits.requireBytes(what, record.length(field), limit);
            Payloads.requireUtf8(what, record.array(), record.start(field), record.length(field));
        }
    }

    private static void checkText(String what, Region text) {
        Payloads.requireUtf8(what, text.array(), text.start(), text.length());
    }
}
