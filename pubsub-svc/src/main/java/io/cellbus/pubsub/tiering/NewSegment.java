package io.cellbus.pubsub.tiering;

import io.cellbus.platform.RandomIds;
import io.cellbus.pubsub.segment.Segment;

/** A segment that is not yet in the table. Its millis stand for its times if it has no messages. */
record NewSegment(long id, Shard shard, Segment segment, SegmentRow.Sharing sharing, long millis) {

    NewSegment(Shard shard, Segment segment, SegmentRow.Sharing sharing, long millis) {
        this(RandomIds.next(), shard, segment, sharing, millis);
    }

    NewSegment sharedWithOtherTopics() {
        return new NewSegment(id, shard, segment, SegmentRow.Sharing.OTHER_TOPICS, millis);
    }

    long firstMillis() {
        return segment.extents().isEmpty()
                ? millis
                : segment.extents().getFirst().firstMillis();
    }

    long lastMillis() {
        return segment.extents().isEmpty()
                ? millis
                : segment.extents().getLast().lastMillis();
    }
}
