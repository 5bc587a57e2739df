package io.cellbus.pubsub.tiering;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.Durations;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.log.HotBatch;
import io.cellbus.pubsub.log.Location;
import io.cellbus.pubsub.log.ProducerCheckpoint;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.Pack;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.cellbus.pubsub.segment.SegmentBuilder;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** Makes segments of hot batches, and commits them an object at a time. An object serves one workspace. Blocks. */
final class Shipment {
    private static final int PACK_BYTES = 8 * Limits.MIB;
    private static final int MAX_SEGMENTS = 1000;
    private static final long PAGE_BYTES = 2 * Limits.MIB;

    /** A smaller batch is not worth an entry in an index, and a read, of its own. */
    private static final int MIN_EXTENT_BYTES = 32 * Limits.KIB;

    /** A topic with this much in an object gets no neighbours there, whose erasure would have it rewritten. */
    private static final int OWN_OBJECT_BYTES = Limits.MIB;

    private record Parcel(NewSegment made, Buffer producers) {}

    private final BlockingSql sql;
    private final SegmentTable segments;
    private final ObjectStore store;
    private final InstantSource clock;
    private final List<Parcel> parcels = new ArrayList<>();
    private Pack pack = new Pack(false);

    Shipment(BlockingSql sql, SegmentTable segments, ObjectStore store, InstantSource clock) {
        this.sql = sql;
        this.segments = segments;
        this.store = store;
        this.clock = clock;
    }

    /** Takes a partition's hot batches from its tiered offset up to another. */
    void add(Shard shard, long tieredOffset, long endOffset) throws IOException {
        if (!parcels.isEmpty()
                && !mayJoin(shard.topic(), parcels.getLast().made().shard().topic())) {
            send();
        }
        List<Row> head = sql.query(
                "SELECT producers FROM pubsub.partition WHERE topic = $1 AND part = $2",
                shard.topic().id(),
                shard.partition());
        if (head.isEmpty()) {
            return;
        }
        ProducerCheckpoint producers =
                new ProducerCheckpoint(head.getFirst().getBuffer(0).getBytes());
        for (long next = tieredOffset; next < endOffset; ) {
            NewSegment made = new Slice(shard, next, producers).upTo(endOffset);
            parcels.add(new Parcel(made, Buffer.buffer(producers.encode(clock.millis()))));
            next = made.segment().endOffset();
            if (pack.size() >= PACK_BYTES || parcels.size() >= MAX_SEGMENTS) {
                send();
            }
        }
    }

    private boolean mayJoin(Resource<Topic> topic, Resource<Topic> last) {
        return topic.id() == last.id() || (topic.parent() == last.parent() && pack.size() < OWN_OBJECT_BYTES);
    }

    void send() throws IOException {
        if (parcels.isEmpty()) {
            return;
        }
        List<NewSegment> added = Lists.transform(parcels, Parcel::made);
        boolean shared = added.getFirst().shard().topic().id()
                != added.getLast().shard().topic().id();
        try (SegmentTable.Uploads uploads = segments.begin()) {
            uploads.upload(pack);
            uploads.commitOffload(
                    added.stream()
                            .map(made -> shared && made.segment().objects().contains(pack.object())
                                    ? made.sharedWithOtherTopics()
                                    : made)
                            .toList(),
                    leading -> new Columns<>(leading, parcels)
                            .longs(parcel -> parcel.made().shard().topic().id())
                            .ints(parcel -> parcel.made().shard().partition())
                            .longs(parcel -> parcel.made().segment().firstOffset())
                            .longs(parcel -> parcel.made().segment().endOffset())
                            .longs(parcel -> parcel.made().millis())
                            .bytes(Parcel::producers)
                            .longs(parcel -> Durations.millis(
                                    parcel.made().shard().topic().spec().getDedupWindow()))
                            .parameters());
        }
        parcels.clear();
        pack = new Pack(false);
    }

    /** One segment's worth of a partition. A damaged batch passes on as it is, so that it blocks no other topic. */
    private final class Slice {
        final Shard shard;
        final ProducerCheckpoint producers;
        final SegmentBuilder builder;
        final List<Extent> toCopy = new ArrayList<>();
        SegmentRow.Sharing sharing = SegmentRow.Sharing.ITS_TOPIC;
        long next;
        long lastMillis;
        long messagesToCopy;

        Slice(Shard shard, long firstOffset, ProducerCheckpoint producers) {
            this.shard = shard;
            this.producers = producers;
            this.builder = new SegmentBuilder(pack, firstOffset, shard.isCompacted());
            this.next = firstOffset;
        }

        NewSegment upTo(long endOffset) {
            while (next < endOffset && !builder.isFull()) {
                List<Row> page = sql.query("""
                        SELECT end_offset - count, end_offset, epoch, time_millis, object, object_offset, size, checksum,
                               data, shared, producer, producer_epoch, sequence
                        FROM pubsub.read_hot($1, $2, $3, $4, true) WHERE end_offset <= $5
                        """, shard.topic().id(), shard.partition(), next, PAGE_BYTES, endOffset);
                if (page.isEmpty()) {
                    throw new IllegalStateException("Another replica has offloaded these batches.");
                }
                // A page is bounded in compressed bytes, which may be far more messages than a segment takes.
                for (Row row : page) {
                    if (builder.isFullWith(messagesToCopy)) {
                        break;
                    }
                    take(row);
                }
                copyFromObjects();
            }
            return new NewSegment(shard, builder.finish(next), sharing, lastMillis);
        }

        private void take(Row row) {
            HotBatch batch = HotBatch.of(row, 8);
            if (batch.firstOffset() > next) {
                // Reading them fails, as it did in the hot tier; a mere gap would be skipped.
                copyFromObjects();
                builder.addDamaged(
                        next, batch.firstOffset(), batch.epoch(), batch.timeMillis(), Region.of(new byte[1]), 0);
            }
            producers.add(
                    new Producer(row.getLong(10), row.getInteger(11), row.getLong(12)),
                    batch.firstOffset(),
                    batch.timeMillis());
            next = batch.endOffset();
            lastMillis = batch.timeMillis();
            if (next <= shard.startOffset()) {
                return;
            }
            switch (batch.location()) {
                case Location.InObject at -> {
                    sharing = row.getBoolean(9) ? SegmentRow.Sharing.OTHER_TOPICS : sharing;
                    if (at.size() < MIN_EXTENT_BYTES || shard.isCompacted()) {
                        toCopy.add(batch.extentAt(at));
                        messagesToCopy += toCopy.getLast().messages();
                    } else {
                        copyFromObjects();
                        builder.refer(batch.extentAt(at));
                    }
                }
                case Location.Inline inline -> {
                    copyFromObjects();
                    try {
                        builder.add(batch.parseInline(shard.partition()));
                    } catch (CellbusException damaged) {
                        builder.addDamaged(
                                batch.firstOffset(), next, batch.epoch(), lastMillis, inline.bytes(), batch.checksum());
                    }
                }
            }
        }

        private void copyFromObjects() {
            messagesToCopy = 0;
            while (!toCopy.isEmpty()) {
                List<PlacedBatch> read = new ArrayList<>();
                int done;
                try {
                    shard.readerOf(store).read(toCopy, read::add);
                    done = read.size();
                } catch (CellbusException e) {
                    if (e.reason() != Reason.DATA_CORRUPT) {
                        throw e;
                    }
                    done = read.size() + 1;
                }
                read.forEach(builder::add);
                toCopy.subList(read.size(), done).forEach(builder::refer);
                toCopy.subList(0, done).clear();
            }
        }
    }
}
