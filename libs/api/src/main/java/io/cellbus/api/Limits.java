package io.cellbus.api;

import java.time.Duration;

/** The limits that docs/limits.md states. */
public final class Limits {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;

    public static final int PAYLOAD_BYTES = 24 * MIB;
    public static final int KEY_BYTES = 16 * KIB;
    public static final int ID_BYTES = KIB;
    public static final int SUBJECT_BYTES = KIB;
    public static final int HEADERS_BYTES = 256 * KIB;
    /** Room for what a dead letter adds, on a message that is already at the limit. */
    public static final int DEAD_LETTER_HEADERS_BYTES = HEADERS_BYTES + 16 * KIB;

    public static final int JSON_DEPTH = 500;

    /** Both as sent and when decompressed. */
    public static final int BATCH_BYTES = 32 * MIB;

    /** A request that carries messages. */
    public static final int REQUEST_BYTES = 64 * MIB;

    /** A request that settles messages. */
    public static final int SETTLE_REQUEST_BYTES = 8 * MIB;

    /** Any other request. */
    public static final int SMALL_REQUEST_BYTES = MIB;

    /** Fields and list entries, at any depth, in a request that is parsed into protobuf objects. */
    public static final int VALUES_PER_REQUEST = 1_000_000;

    public static final int MESSAGES_PER_REQUEST = 500_000;

    /** In one publish or append. Neighbours in a batch that have the same time count once. */
    public static final int DELIVERY_TIMES = 10_000;

    public static final int MESSAGES_PER_READ = 100_000;
    public static final int READ_BYTES = 16 * MIB;
    public static final Duration WAIT = Duration.ofSeconds(60);

    /** What is kept of the error that a nack gives. */
    public static final int ERROR_CHARS = 1000;

    public static final Duration RETRY_DELAY = Duration.ofDays(7);

    public static final int SCHEMA_BYTES = 256 * KIB;
    public static final int SCHEMA_DEPTH = 100;

    public static final int PARTITIONS = 1024;
    public static final int NAME_LENGTH = 200;

    /** A producer may have this many batches unanswered in one partition. */
    public static final int PENDING_BATCHES = 256;

    /** A partition remembers a silent producer this long, so a batch must not be retried any later. */
    public static final Duration PRODUCER_MEMORY = Duration.ofMinutes(15);

    /** A partition remembers this many durable producers: those that wrote to it last. */
    public static final int DURABLE_PRODUCERS = 10_000;

    private static final long TRANSFER_GRACE_MILLIS = 30_000;
    private static final long SLOWEST_BYTES_PER_MILLI = 256;

    private Limits() {}

    /** How long a peer may take to send or read this much. */
    public static long transferMillis(long bytes) {
        return TRANSFER_GRACE_MILLIS + bytes / SLOWEST_BYTES_PER_MILLI;
    }

    public static void requireBytes(String what, long bytes, int limit) {
        if (bytes > limit) {
            throw Reason.TOO_LARGE.because(what + " is " + bytes + " bytes; the limit is " + limit + ".");
        }
    }
}
