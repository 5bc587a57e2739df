package io.cellbus.pubsub.tiering;

import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Durations;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.segment.ObjectReader;
import io.vertx.sqlclient.Row;

/** One partition of a topic, as a worker found it. */
record Shard(Resource<Topic> topic, int partition, long startOffset) {
    /** Of the resource table as {@code r}, and the partition table as {@code p}. */
    static final String COLUMNS = Topics.COLUMNS + ", p.part, p.start_offset";

    static Shard of(Row row) {
        return new Shard(Topics.of(row), row.getInteger("part"), row.getLong("start_offset"));
    }

    boolean isCompacted() {
        return topic.spec().getCompacted();
    }

    /** 0 is for ever. */
    long retentionMillis() {
        return Durations.millis(topic.spec().getRetention());
    }

    ObjectReader readerOf(ObjectStore store) {
        return new ObjectReader(store, partition);
    }
}
