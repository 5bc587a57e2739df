package io.cellbus.pubsub.tiering;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.hash.HashCode;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
import io.cellbus.api.SideTopics;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.platform.dead.DeadLetterHeaders;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Drops the messages that erasures of keys cover in one partition. Blocks. */
final class ErasedKeys implements PlacedBatch.RecordFilter {
    private final BlockingSql sql;

    /** Unroutable messages do not name their origin, so any that comes late may be a copy of an erased one. */
    private final boolean unmarked;

    private final ListMultimap<HashCode, Row> rangesByKey;

    /** Each range has its erasure's id and key_digest, and its own end_offset and copies_from. */
    ErasedKeys(BlockingSql sql, String topic, List<Row> ranges) {
        this.unmarked = ExchangeTopics.isUnroutable(topic);
        this.sql = sql;
        this.rangesByKey = Multimaps.index(
                Iterables.filter(ranges, range -> range.getBuffer("key_digest") != null),
                range -> HashCode.fromBytes(range.getBuffer("key_digest").getBytes()));
    }

    boolean isEmpty() {
        return rangesByKey.isEmpty();
    }

    @Override
    public boolean keeps(RecordReader record, long offset) {
        if (!record.has(Field.KEY)) {
            return true;
        }
        for (Row range :
                rangesByKey.get(Erasures.digest(record.array(), record.start(Field.KEY), record.length(Field.KEY)))) {
            if (offset < range.getLong("end_offset")
                    && (offset < range.getLong("copies_from")
                            || unmarked
                            || isCopyOfErased(record, range.getLong("id")))) {
                return false;
            }
        }
        return true;
    }

    private boolean isCopyOfErased(RecordReader record, long erasure) {
        Message copy = record.toMessage();
        return Stream.of(DeadLetterHeaders.originOf(copy), Origin.of(copy, SideTopics.HEADER))
                .flatMap(Optional::stream)
                .anyMatch(origin -> sql.one("""
                        SELECT EXISTS (SELECT FROM pubsub.erasure_range JOIN pubsub.resource ON id = topic
                                       WHERE erasure = $1 AND name = $2 AND part = $3 AND $4 < end_offset)
                        """, erasure, origin.topic(), origin.partition(), origin.offset())
                        .getBoolean(0));
    }
}
