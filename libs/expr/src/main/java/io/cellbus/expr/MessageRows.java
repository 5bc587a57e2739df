package io.cellbus.expr;

import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.expr.json.FieldScanner;
import io.cellbus.expr.json.JsonBytes;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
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

    private static final int TOMBSTONE = -2;

    private static final List<Field> TEXT_FIELDS = List.of(Field.KEY, Field.SUBJECT, Field.ID, Field.HEADERS);

    private final byte[][] arrays = new byte[capacity][];
    private final int[] recordStarts = new int[capacity];
    private final int[] payloadStarts = new int[capacity];
    private final int[] payloadEnds = new int[capacity];
    private final int[] jsonStarts = new int[capacity];
    private final int[] fieldBits = new int[capacity];
    private final long[] fieldBounds = new long[capacity * TEXT_FIELDS.size()];
    private final FieldCache fields = new FieldCache(this);
    private int size;

    public MessageRows() {
        this(CAPACITY);
    }

    public MessageRows(int capacity) {
        super(capacity);
    }

    /** Also lets go of the messages' arrays. */
    public void clear() {
        fields.clear();
        Arrays.fill(arrays, 0, size, null);
        size = 0;
    }

    /** Adds the reader's current record. A payload of the form JSON must be valid, as a published one is. */
    public void add(RecordReader record) {
        int row = Objects.checkIndex(size, capacity);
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

    public boolean isTombstone(int row) {
        return jsonStarts[row] == TOMBSTONE;
    }

    public boolean has(int row, Field field) {
        return (fieldBits[row] & field.bit()) != 0;
    }

    public Message message(int row) {
        Region record = new Region(arrays[row], recordStarts[row], payloadEnds[row] - recordStarts[row]);
        return new RecordReader(record).seek(record.start()).toMessage();
    }

    /** Reads the scanner's fields into its columns, where each value's kind tells of its own fault. */
    public void scan(int row, FieldScanner scanner) {
        int start = jsonStart(row);
        if (start >= 0) {
            scanner.scan(arrays[row], JsonBytes.skipSpace(arrays[row], start), payloadEnds[row], row);
        } else {
            scanner.fillAll(row, start == TOMBSTONE ? Kind.NULL : Kind.NOT_JSON);
        }
    }

    FieldCache fields() {
        return fields;
    }

    /** Where the payload's valid JSON starts, or {@link #TOMBSTONE}, or -1 if it is not JSON. */
    private int jsonStart(int row) {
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
            if (!has(row, field)) {
                out.setNull(row);
            } else {
                long bounds = fieldBounds[row * TEXT_FIELDS.size() + index];
                int start = (int) (bounds >>> Integer.SIZE);
                out.setText(row, arrays[row], start, start + (int) bounds);
            }
        }
    }
}
