package io.cellbus.api.batch;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes records straight into the array that becomes the batch. For one thread, and one {@link #build}. */
public final class BatchBuilder {
    private static final int VARINT_BYTES = 5;
    private static final Field[] FIELDS = Field.values();

    private final int headersLimit;
    private byte[] array;
    private int position = Batch.HEADER_BYTES;
    private int count;
    private boolean timed;

    public BatchBuilder(int expectedBytes) {
        this(expectedBytes, Limits.HEADERS_BYTES);
    }

    /** For Cellbus itself, which adds headers to messages that may already be at the limit. */
    public BatchBuilder(int expectedBytes, int headersLimit) {
        this.array = new byte[Batch.HEADER_BYTES + expectedBytes];
        this.headersLimit = headersLimit;
    }

    public int count() {
        return count;
    }

    public int recordBytes() {
        return position - Batch.HEADER_BYTES;
    }

    /** Throws if {@link #add(Message)} would refuse the message for anything but the size of its payload. */
    public static void requireValidFields(Message message) {
        if (message.hasFieldsBesidesKey()) {
            new BatchBuilder(0).putFields(0, message);
        } else {
            limited("The key", message.key(), Limits.KEY_BYTES);
        }
    }

    /** Adds a message, or throws and leaves the batch as it was. */
    @SuppressWarnings("EnumOrdinal")
    public void add(Message message) {
        Limits.requireBytes("The payload", message.payload().size(), Limits.PAYLOAD_BYTES);
        int form = message.form().ordinal();
        if (message.key() == null && !message.hasFieldsBesidesKey()) {
            putVarint(form);
        } else {
            putFields(form, message);
        }
        putSized(message.payload());
        count++;
    }

    /** Adds a message that has nothing but a JSON payload. */
    @SuppressWarnings("EnumOrdinal")
    public void addJson(byte[] json, int start, int length) {
        Limits.requireBytes("The payload", length, Limits.PAYLOAD_BYTES);
        putVarint(Form.JSON.ordinal());
        putVarint(length);
        put(json, start, length);
        count++;
    }

    private void putFields(int form, Message message) {
        ByteString key = limited("The key", message.key(), Limits.KEY_BYTES);
        ByteString id = limitedText("The id", message.id(), Limits.ID_BYTES);
        ByteString subject = limitedText("The subject", message.subject(), Limits.SUBJECT_BYTES);
        ByteString source = limited("The source", message.source(), Limits.ID_BYTES);
        if (id != null) {
            FieldRules.requireId(id.size());
        }
        if (message.tombstone()) {
            FieldRules.requireTombstone(
                    key != null, message.form(), message.payload().size());
        }
        if (message.schemaVersion() != 0) {
            FieldRules.requireSchemaVersion(message.schemaVersion());
        }
        Timing timing =
                message.timing().isNone() ? Timing.NONE : message.timing().resolve(Instant.now());
        List<ByteString> headers = namesAndValues(message.headers());
        long headersBytes = 0;
        for (ByteString part : headers) {
            headersBytes += CodedOutputStream.computeBytesSizeNoTag(part);
        }
        Limits.requireBytes("The total of the headers", headersBytes, headersLimit);

        putVarint(form
                | (key == null ? 0 : Field.KEY.bit())
                | (id == null ? 0 : Field.ID.bit())
                | (subject == null ? 0 : Field.SUBJECT.bit())
                | (headers.isEmpty() ? 0 : Field.HEADERS.bit())
                | (source == null ? 0 : Field.SOURCE.bit())
                | (message.tombstone() ? Field.TOMBSTONE.bit() : 0)
                | (timing.deliverTime() == null ? 0 : Field.DELIVERY_TIME.bit())
                | (timing.expireTime() == null ? 0 : Field.EXPIRY.bit())
                | (message.schemaVersion() == 0 ? 0 : Field.SCHEMA_VERSION.bit()));
        putSized(key);
        putSized(id);
        putSized(subject);
        if (!headers.isEmpty()) {
            putVarint((int) headersBytes);
            headers.forEach(this::putSized);
        }
        putSized(source);
        if (message.tombstone()) {
            putVarint(0);
        }
        timed |= !timing.isNone();
        putTime(timing.deliverTime());
        putTime(timing.expireTime());
        if (message.schemaVersion() != 0) {
            putNumber(message.schemaVersion(), Integer.BYTES);
        }
    }

    private static List<ByteString> namesAndValues(Map<String, String> headers) {
        List<ByteString> parts = new ArrayList<>(2 * headers.size());
        headers.forEach((name, value) -> {
            parts.add(Message.utf8("A header's name", name));
            parts.add(Message.utf8("A header's value", value));
        });
        return parts;
    }

    private static @Nullable ByteString limitedText(String what, @Nullable String text, int limit) {
        return text == null ? null : limited(what, Message.utf8(what, text), limit);
    }

    private static @Nullable ByteString limited(String what, @Nullable ByteString bytes, int limit) {
        if (bytes != null) {
            Limits.requireBytes(what, bytes.size(), limit);
        }
        return bytes;
    }

    /** Copies the reader's record, leaving {@code gap} offsets unused before it. */
    public void add(RecordReader record, int gap) {
        if (gap == 0 && !record.has(Field.GAP)) {
            put(record.array(), record.recordStart(), record.recordEnd() - record.recordStart());
            timed |= record.isTimed();
            count++;
        } else {
            copy(record, gap, record.schemaVersion());
        }
    }

    /** Copies the reader's record with another schema version, or none for 0. */
    public void addStamped(RecordReader record, int schemaVersion) {
        copy(record, 0, schemaVersion);
    }

    private void copy(RecordReader record, int gap, int schemaVersion) {
        putVarint((record.mask() & ~Field.GAP.bit() & ~Field.SCHEMA_VERSION.bit())
                | (gap == 0 ? 0 : Field.GAP.bit())
                | (schemaVersion == 0 ? 0 : Field.SCHEMA_VERSION.bit()));
        for (Field field : FIELDS) {
            if (field == Field.GAP) {
                if (gap != 0) {
                    putVarint(CodedOutputStream.computeUInt32SizeNoTag(gap));
                    putVarint(gap);
                }
            } else if (field == Field.SCHEMA_VERSION) {
                if (schemaVersion != 0) {
                    putNumber(schemaVersion, Integer.BYTES);
                }
            } else if (record.has(field)) {
                putVarint(record.length(field));
                put(record.array(), record.start(field), record.length(field));
            }
        }
        putVarint(record.payloadLength());
        put(record.array(), record.payloadStart(), record.payloadLength());
        timed |= record.isTimed();
        count++;
    }

    /** Records that the codec does not shrink stay uncompressed. */
    public Batch build(Codec codec, Producer producer) {
        int recordBytes = recordBytes();
        if (codec != Codec.NONE) {
            byte[] packed = new byte[Batch.HEADER_BYTES + codec.maxCompressedLength(recordBytes)];
            int length = codec.compress(array, Batch.HEADER_BYTES, recordBytes, packed, Batch.HEADER_BYTES);
            if (length < recordBytes) {
                Region bytes = new Region(packed, 0, Batch.HEADER_BYTES + length).compact();
                return Batch.seal(bytes, codec, timed, count, recordBytes, producer);
            }
        }
        return Batch.seal(new Region(array, 0, position), Codec.NONE, timed, count, recordBytes, producer);
    }

    private void putSized(@Nullable ByteString bytes) {
        if (bytes != null) {
            putVarint(bytes.size());
            reserve(bytes.size());
            bytes.copyTo(array, position);
            position += bytes.size();
        }
    }

    private void putTime(@Nullable Instant time) {
        if (time != null) {
            putNumber(time.toEpochMilli(), Long.BYTES);
        }
    }

    private void putNumber(long value, int bytes) {
        putVarint(bytes);
        reserve(bytes);
        for (int shift = Byte.SIZE * (bytes - 1); shift >= 0; shift -= Byte.SIZE) {
            array[position++] = (byte) (value >>> shift);
        }
    }

    private void put(byte[] from, int start, int length) {
        reserve(length);
        System.arraycopy(from, start, array, position, length);
        position += length;
    }

    private void putVarint(int value) {
        reserve(VARINT_BYTES);
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            array[position++] = (byte) (rest | 0x80);
        }
        array[position++] = (byte) rest;
    }

    private void reserve(int bytes) {
        if (bytes > array.length - position) {
            array = Arrays.copyOf(array, Math.max(position + bytes, 2 * array.length));
        }
    }
}
