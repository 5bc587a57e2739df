package io.cellbus.api.batch;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** An encoded batch of records whose header and checksum hold. Immutable. docs/formats.md gives the layout. */
public final class Batch {
    public static final int HEADER_BYTES = 34;

    private static final byte VERSION = 1;
    private static final int CHECKSUM_AT = 1;
    private static final int CODEC_AT = 5;
    private static final int COUNT_AT = 6;
    private static final int RECORD_BYTES_AT = 10;
    private static final int PRODUCER_ID_AT = 14;
    private static final int PRODUCER_EPOCH_AT = 22;
    private static final int SEQUENCE_AT = 26;
    /** Shares the codec's byte. */
    private static final int TIMED_FLAG = 0x80;

    private static final int SMALLEST_RECORD_BYTES = 2;
    private static final Codec[] CODECS = Codec.values();

    private final Region bytes;
    private final ByteBuffer header;

    private Batch(Region bytes) {
        this.bytes = bytes;
        this.header = bytes.toByteBuffer().slice();
    }

    public static Batch parse(ByteString bytes) {
        return parse(Region.of(bytes));
    }

    /** Checks the header and the checksum; the records are checked as they are read. */
    public static Batch parse(Region bytes) {
        if (bytes.length() < HEADER_BYTES) {
            throw Reason.CORRUPT_BATCH.because("The batch is shorter than its header.");
        }
        Limits.requireBytes("The batch", bytes.length(), Limits.BATCH_BYTES);
        Batch batch = new Batch(bytes);
        if (batch.header.get(0) != VERSION) {
            throw Reason.CORRUPT_BATCH.because(
                    "The batch has format version " + batch.header.get(0) + "; only " + VERSION + " is known.");
        }
        if (batch.header.getInt(CHECKSUM_AT) != batch.checksum()) {
            throw Reason.CORRUPT_BATCH.because("The batch does not match its checksum.");
        }
        if (batch.codecNumber() >= CODECS.length) {
            throw Reason.CORRUPT_BATCH.because("The batch has an unknown codec.");
        }
        Limits.requireBytes(
                "The batch, decompressed,", Integer.toUnsignedLong(batch.recordBytes()), Limits.BATCH_BYTES);
        if (batch.count() < 1 || batch.count() > batch.recordBytes() / SMALLEST_RECORD_BYTES) {
            throw Reason.CORRUPT_BATCH.because("The batch cannot hold the " + batch.count() + " records it claims.");
        }
        return batch;
    }

    /** Fills in the header, for which the region leaves room before its records. */
    @SuppressWarnings("EnumOrdinal")
    static Batch seal(Region bytes, Codec codec, boolean timed, int count, int recordBytes, Producer producer) {
        Batch batch = new Batch(bytes);
        batch.header
                .put(0, VERSION)
                .put(CODEC_AT, (byte) (codec.ordinal() | (timed ? TIMED_FLAG : 0)))
                .putInt(COUNT_AT, count)
                .putInt(RECORD_BYTES_AT, recordBytes)
                .putLong(PRODUCER_ID_AT, producer.id())
                .putInt(PRODUCER_EPOCH_AT, producer.epoch())
                .putLong(SEQUENCE_AT, producer.sequence());
        batch.header.putInt(CHECKSUM_AT, batch.checksum());
        return batch;
    }

    private int checksum() {
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), bytes.start() + CODEC_AT, bytes.length() - CODEC_AT);
        return (int) crc.getValue();
    }

    /** Tells this batch from others. */
    public int storedChecksum() {
        return header.getInt(CHECKSUM_AT);
    }

    public Codec codec() {
        return CODECS[codecNumber()];
    }

    private int codecNumber() {
        return header.get(CODEC_AT) & (TIMED_FLAG - 1);
    }

    /** If false, no record has a delivery time or an expiry, so delivering them takes no look inside. */
    public boolean isTimed() {
        return (header.get(CODEC_AT) & TIMED_FLAG) != 0;
    }

    public int count() {
        return header.getInt(COUNT_AT);
    }

    /** The records' size when decompressed. */
    public int recordBytes() {
        return header.getInt(RECORD_BYTES_AT);
    }

    public Producer producer() {
        return new Producer(
                header.getLong(PRODUCER_ID_AT), header.getInt(PRODUCER_EPOCH_AT), header.getLong(SEQUENCE_AT));
    }

    public Region bytes() {
        return bytes;
    }

    public int size() {
        return bytes.length();
    }

    /** The same batch, holding on to little more memory than its size. */
    public Batch compact() {
        return new Batch(bytes.compact());
    }

    /** The encoded records. Each call decompresses anew. */
    public Region records() {
        return codec().decompress(bytes.slice(HEADER_BYTES, size() - HEADER_BYTES), recordBytes());
    }

    /** The same records with no codec. */
    public Batch decompressed() {
        Region records = records();
        byte[] array = new byte[HEADER_BYTES + records.length()];
        System.arraycopy(records.array(), records.start(), array, HEADER_BYTES, records.length());
        return seal(Region.of(array), Codec.NONE, isTimed(), count(), records.length(), producer());
    }

    public RecordReader reader() {
        return new RecordReader(records());
    }
}
