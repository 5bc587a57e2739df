package io.cellbus.api.batch;

/**
 * The optional parts of a record, in stored order. Each has a bit in the record's leading mask and, when present,
 * a length and bytes, so an absent one costs nothing and a reader can step over any. The ordinals are part of the
 * batch format.
 */
public enum Field {
    KEY,
    ID,
    SUBJECT,
    HEADERS,
    /** How many offsets lie unused before this record, as a varint. */
    GAP,
    SOURCE,
    /** Empty. */
    TOMBSTONE,
    /** Epoch milliseconds, in eight bytes. */
    DELIVERY_TIME,
    /** Epoch milliseconds, in eight bytes. */
    EXPIRY,
    /** In four bytes. */
    SCHEMA_VERSION,
    ORIGIN,
    TRACE_CONTEXT;

    /** The mask's low bits hold the payload's form. */
    static final int FORM_BITS = 2;

    static final int COUNT = values().length;

    @SuppressWarnings("EnumOrdinal")
    int index() {
        return ordinal();
    }

    public int bit() {
        return 1 << (FORM_BITS + index());
    }
}
