package io.cellbus.api.batch;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.Timing;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Steps through encoded records without copying or allocating. Its accessors describe the record that the last
 * {@link #next} found. A record that overruns its bounds raises CORRUPT_BATCH. For one thread.
 */
public final class RecordReader {
    private static final Form[] FORMS = Form.values();
    private static final int FORM_MASK = (1 << Field.FORM_BITS) - 1;
    /** Leaves room for one more gap and a batch's worth of records, so the int never overflows. */
    private static final int MAX_GAPPED_DELTA = 1 << 30;

    private final byte[] array;
    private final int end;
    private final int[] fieldStarts = new int[Field.COUNT];
    private final int[] fieldLengths = new int[Field.COUNT];
    private int position;
    private int recordStart;
    private int mask;
    private int payloadStart;
    private int offsetDelta = -1;

    public RecordReader(Region records) {
        this.array = records.array();
        this.position = records.start();
        this.end = records.end();
    }

    public boolean next() {
        if (position == end) {
            return false;
        }
        recordStart = position;
        mask = varint(end);
        if (mask >= FORMS.length) {
            readFields();
        }
        payloadStart = skipSized(end);
        offsetDelta++;
        return true;
    }

    /** Goes back to a record that was found before, by its {@link #recordStart}. Offsets are lost. */
    public RecordReader seek(int start) {
        position = start;
        offsetDelta = -1;
        next();
        return this;
    }

    private void readFields() {
        if ((mask & FORM_MASK) >= FORMS.length || mask >>> (Field.FORM_BITS + Field.COUNT) != 0) {
            throw Reason.CORRUPT_BATCH.because("A record has an unknown form or field.");
        }
        for (int bits = mask >>> Field.FORM_BITS; bits != 0; bits &= bits - 1) {
            int field = Integer.numberOfTrailingZeros(bits);
            fieldStarts[field] = skipSized(end);
            fieldLengths[field] = position - fieldStarts[field];
        }
        if (has(Field.GAP)) {
            int resume = position;
            position = start(Field.GAP);
            offsetDelta += varint(position + length(Field.GAP));
            position = resume;
            if (offsetDelta > MAX_GAPPED_DELTA) {
                throw Reason.CORRUPT_BATCH.because("The batch's gaps span too many offsets.");
            }
        }
    }

    /** Steps over a length and that many bytes, and returns where the bytes start. */
    private int skipSized(int limit) {
        int length = varint(limit);
        if (length > limit - position) {
            throw Reason.CORRUPT_BATCH.because("A record is cut short.");
        }
        position += length;
        return position - length;
    }

    private int varint(int limit) {
        int value = 0;
        for (int shift = 0; shift < 28 && position < limit; shift += 7) {
            byte part = array[position++];
            value |= (part & 0x7f) << shift;
            if (part >= 0) {
                return value;
            }
        }
        throw Reason.CORRUPT_BATCH.because("A record has a malformed length.");
    }

    /** The record's offset, less the batch's first. */
    public int offsetDelta() {
        return offsetDelta;
    }

    public Form form() {
        return FORMS[mask & FORM_MASK];
    }

    /** The {@link Field#bit}s of the fields present. */
    public int fieldBits() {
        return mask & ~FORM_MASK;
    }

    public boolean has(Field field) {
        return (mask & field.bit()) != 0;
    }

    /** The field that it is deduplicated on, if it has that. */
    public Field identity() {
        return has(Field.SOURCE) ? Field.SOURCE : Field.ID;
    }

    /** As {@link Partitioner} has it for the message. */
    public int partitionAmong(int partitions) {
        Field hashed = has(Field.KEY) ? Field.KEY : identity();
        return has(hashed)
                ? Partitioner.partitionOf(array, start(hashed), length(hashed), partitions)
                : Partitioner.ANY;
    }

    public boolean isTombstone() {
        return has(Field.TOMBSTONE);
    }

    /** Whether it has a delivery time or an expiry. */
    public boolean isTimed() {
        return has(Field.DELIVERY_TIME) || has(Field.EXPIRY);
    }

    /** In epoch milliseconds, or {@link Timing#AT_ONCE}. */
    public long deliverMillis() {
        return has(Field.DELIVERY_TIME) ? number(Field.DELIVERY_TIME, Long.BYTES) : Timing.AT_ONCE;
    }

    /** In epoch milliseconds, or {@link Timing#NEVER}. */
    public long expireMillis() {
        return has(Field.EXPIRY) ? number(Field.EXPIRY, Long.BYTES) : Timing.NEVER;
    }

    /** 0 if it has none. */
    public int schemaVersion() {
        return has(Field.SCHEMA_VERSION) ? (int) number(Field.SCHEMA_VERSION, Integer.BYTES) : 0;
    }

    private long number(Field field, int bytes) {
        if (length(field) != bytes) {
            throw Reason.CORRUPT_BATCH.because("A record's " + field + " does not have " + bytes + " bytes.");
        }
        long value = 0;
        for (int at = start(field), stop = at + bytes; at < stop; at++) {
            value = value << Byte.SIZE | Byte.toUnsignedInt(array[at]);
        }
        return value;
    }

    /** The array that all positions refer to. */
    public byte[] array() {
        return array;
    }

    public int start(Field field) {
        return fieldStarts[field.index()];
    }

    public int length(Field field) {
        return has(field) ? fieldLengths[field.index()] : 0;
    }

    public int payloadStart() {
        return payloadStart;
    }

    public int payloadLength() {
        return position - payloadStart;
    }

    public int recordStart() {
        return recordStart;
    }

    public int recordEnd() {
        return position;
    }

    int mask() {
        return mask;
    }

    public void forEachHeader(BiConsumer<Region, Region> nameAndValue) {
        if (!has(Field.HEADERS)) {
            return;
        }
        int resume = position;
        position = start(Field.HEADERS);
        int limit = position + length(Field.HEADERS);
        while (position < limit) {
            nameAndValue.accept(sized(limit), sized(limit));
        }
        position = resume;
    }

    private Region sized(int limit) {
        int start = skipSized(limit);
        return new Region(array, start, position - start);
    }

    /** The message's key and payload share the batch's memory. */
    public Message toMessage() {
        ByteString payload = UnsafeByteOperations.unsafeWrap(array, payloadStart, payloadLength());
        if (fieldBits() == 0) {
            return Message.of(form(), payload);
        }
        return new Message(
                text(Field.ID),
                bytes(Field.KEY),
                text(Field.SUBJECT),
                headers(),
                form(),
                payload,
                bytes(Field.SOURCE),
                isTombstone(),
                timing(),
                schemaVersion());
    }

    Timing timing() {
        if (!isTimed()) {
            return Timing.NONE;
        }
        return new Timing(time(Field.DELIVERY_TIME), null, time(Field.EXPIRY), null);
    }

    private @Nullable Instant time(Field field) {
        return has(field) ? Instant.ofEpochMilli(number(field, Long.BYTES)) : null;
    }

    private Map<String, String> headers() {
        if (!has(Field.HEADERS)) {
            return Map.of();
        }
        Map<String, String> headers = new LinkedHashMap<>();
        forEachHeader((name, value) -> headers.put(
                name.toByteString().toStringUtf8(), value.toByteString().toStringUtf8()));
        return headers;
    }

    private @Nullable ByteString bytes(Field field) {
        return has(field) ? UnsafeByteOperations.unsafeWrap(array, start(field), length(field)) : null;
    }

    private @Nullable String text(Field field) {
        return has(field) ? new String(array, start(field), length(field), StandardCharsets.UTF_8) : null;
    }
}
