package io.cellbus.pubsub.tiering;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.pubsub.segment.Pack;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.cellbus.pubsub.segment.Segment;
import io.cellbus.pubsub.segment.SegmentBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Replaces neighbouring segments with ones that have objects of their own, and that lack what lies before the
 * partition's start and what a filter drops. Offsets, times and epochs stay. It holds one new segment in memory. Blocks.
 */
record Rewriter(SegmentTable segments, ObjectStore store, Duration coldAfter, InstantSource clock) {

    interface Filters {
        /** It sees every record of that segment, in order. Null keeps them all. */
        PlacedBatch.@Nullable RecordFilter of(SegmentRow segment);
    }

    boolean rewrite(Shard shard, List<SegmentRow> old) throws IOException {
        return rewrite(shard, old, segment -> null);
    }

    /** Returns false, having changed nothing, if one of the segments has been dropped. */
    boolean rewrite(Shard shard, List<SegmentRow> old, Filters filters) throws IOException {
        boolean cold = old.getFirst().cold() || old.getFirst().firstMillis() + coldAfter.toMillis() <= clock.millis();
        try (SegmentTable.Uploads uploads = segments.begin()) {
            Output output = new Output(
                    shard,
                    uploads,
                    cold,
                    old.getFirst().firstOffset(),
                    old.getLast().lastMillis());
            for (SegmentRow row : old) {
                Optional<Segment> segment = SegmentTable.load(segments.sql(), row.id());
                if (segment.isEmpty()) {
                    return false;
                }
                PlacedBatch.RecordFilter filter = filters.of(row);
                shard.readerOf(store).read(segment.get().extents(), batch -> {
                    PlacedBatch kept = filter == null ? batch : batch.keeping(filter);
                    output.add(kept == null ? null : kept.from(shard.startOffset()));
                });
            }
            output.finish(old.getLast().endOffset());
            return uploads.commitReplacement(shard, old, output.made, cold);
        }
    }

    private static final class Output {
        final Shard shard;
        final SegmentTable.Uploads uploads;
        final long lastMillis;
        final List<NewSegment> made = new ArrayList<>();
        Pack pack;
        SegmentBuilder builder;

        Output(Shard shard, SegmentTable.Uploads uploads, boolean cold, long firstOffset, long lastMillis) {
            this.shard = shard;
            this.uploads = uploads;
            this.lastMillis = lastMillis;
            this.pack = new Pack(cold);
            this.builder = new SegmentBuilder(pack, firstOffset, shard.isCompacted());
        }

        void add(@Nullable PlacedBatch batch) {
            if (batch == null) {
                return;
            }
            if (builder.isFull()) {
                try {
                    finish(batch.firstOffset());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                pack = new Pack(pack.object().cold());
                builder = new SegmentBuilder(pack, batch.firstOffset(), shard.isCompacted());
            }
            builder.add(batch);
        }

        void finish(long endOffset) throws IOException {
            made.add(new NewSegment(shard, builder.finish(endOffset), SegmentRow.Sharing.NOTHING, lastMillis));
            uploads.upload(pack);
        }
    }
}
