package io.cellbus.expr;

import io.cellbus.api.Form;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Messages to evaluate on. It keeps their positions and copies nothing, and remembers each payload field for all the
 * expressions that run on these rows.
 */
public final class MessageRows extends Rows {
    /** What stands in place of the start of a payload's JSON value. */
    private static final int UNCHECKED = -3;

    static final int TOMBSTONE = -2;
    static final int NOT_JSON = -1;

    private static final List<Field> TEXT_FIELDS = List.of(Field.KEY, Field.SUBJECT, Field.ID, Field.HEADERS);

    private final byte[][] arrays = new byte[CAPACITY][];
    private final int[] recordStarts = new int[CAPACITY];
    private final int[] payloadStarts = new int[CAPACITY];
    private final int[] payloadEnds = new int[CAPACITY];
    private final int[] jsonStarts = new int[CAPACITY];
    private final int[] fieldBits = new int[CAPACITY];
    private final long[] fieldBounds = new long[CAPACITY * TEXT_FIELDS.size()];
    private final FieldCache fields = new FieldCache(this);
    private int size;

    /** Also lets go of the messages' arrays. */
    public void clear() {
        fields.clear();
        Arrays.fill(arrays, 0, size, null);
        size = 0;
    }

    /** Adds the reader's current record. A payload of the form JSON must be valid, as a published one is. */
    public void add(RecordReader record) {
        int row = Objects.checkIndex(size, CAPACITY);
        int start = record.payloadStart();
        arrays[row] = record.array();
        recordStarts[row] = record.recordStart();
        payloadStarts[row] = start;
        payloadEnds[row] = record.recordEnd();
        jsonStarts[row] = record.form() == Form.JSON ? start : record.isTombstone() ? TOMBSTONE : UNCHECKED;
        fieldBits[row] = record.fieldBits();
        if (record.fieldBits() != 0) {
            for (int i = 0; i < TEXT_FIELDS.size(); i++) {
                Field field = TEXT_FIELDS.get(i);
                fieldBounds[row * TEXT_FIELDS.size() + i] =
                        (long) record.start(field) << Integer.SIZE | record.length(field);
            }
        }
        size++;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int bytesOf(int row) {
        return payloadEnds[row] - recordStarts[row] + super.bytesOf(row);
    }

    @Override
    void finish(Faults faults) {
        super.finish(faults);
        fields.trim();
    }

    FieldCache fields() {
        return fields;
    }

    byte[] array(int row) {
        return arrays[row];
    }

    int payloadEnd(int row) {
        return payloadEnds[row];
    }

    /** Where the payload's valid JSON starts, or {@link #NOT_JSON} or {@link #TOMBSTONE}. */
    int jsonStart(int row) {
        if (jsonStarts[row] == UNCHECKED) {
            jsonStarts[row] = JsonValues.validate(arrays[row], payloadStarts[row], payloadEnds[row]);
        }
        return jsonStarts[row];
    }

    void readPayload(int[] rows, int count, Column out) {
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            if (jsonStarts[row] == TOMBSTONE) {
                out.setNull(row);
            } else {
                out.setText(row, arrays[row], payloadStarts[row], payloadEnds[row]);
            }
        }
    }

    /** Gives the key, subject, id or encoded headers as text. */
    void read(Field field, int[] rows, int count, Column out) {
        int index = TEXT_FIELDS.indexOf(field);
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            if ((fieldBits[row] & field.bit()) == 0) {
                out.setNull(row);
            } else {
                long bounds = fieldBounds[row * TEXT_FIELDS.size() + index];
                int start = (int) (bounds >>> Integer.SIZE);
                out.setText(row, arrays[row], start, start + (int) bounds);
            }
        }
    }
}
