package io.cellbus.pubsub.tiering;

import io.vertx.sqlclient.Row;

/** What the segment table says of a segment, but for its index. */
record SegmentRow(
        long id,
        long firstOffset,
        long endOffset,
        long firstMillis,
        long lastMillis,
        long bytes,
        long messages,
        Sharing sharing,
        boolean cold) {

    static final String COLUMNS =
            "s.id, s.first_offset, s.end_offset, s.first_millis, s.last_millis, s.bytes, s.messages, s.sharing, s.cold";

    /** What else a segment's objects may hold. The ordinals are stored. */
    enum Sharing {
        NOTHING,
        ITS_TOPIC,
        OTHER_TOPICS
    }

    /** From a row that starts with {@link #COLUMNS}. */
    @SuppressWarnings("EnumOrdinal")
    static SegmentRow of(Row row) {
        return new SegmentRow(
                row.getLong(0),
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                Sharing.values()[row.getShort(7)],
                row.getBoolean(8));
    }
}
