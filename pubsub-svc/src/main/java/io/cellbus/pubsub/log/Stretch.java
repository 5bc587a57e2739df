package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.ObjectReader;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.cellbus.pubsub.segment.Segment;
import java.util.ArrayList;
import java.util.List;

/**
 * What the database says of a partition from one offset on: hot batches, or else segments. It becomes a run of {@link
 * LogBatch}es that covers the offsets without a break, so no reader can step over a message unawares.
 *
 * @param startOffset the partition's
 */
record Stretch(int partition, long startOffset, List<HotBatch> hot, List<Segment> segments) {

    /** Batches from the one that holds the offset. Stops short of a damaged one, and fails if that is the first. */
    List<LogBatch> read(ObjectStore store, long offset, int maxBytes) {
        Run run = new Run(offset, maxBytes);
        ObjectReader reader = new ObjectReader(store, partition);
        try {
            if (segments.isEmpty()) {
                readHot(reader, run);
            } else {
                readSegments(reader, run, maxBytes);
            }
        } catch (CellbusException e) {
            if (run.batches.isEmpty()) {
                throw e;
            }
        }
        return run.batches;
    }

    boolean needsObjects() {
        return !segments.isEmpty() || hot.stream().anyMatch(batch -> batch.location() instanceof Location.InObject);
    }

    private void readHot(ObjectReader reader, Run run) {
        List<Extent> waiting = new ArrayList<>();
        for (HotBatch batch : hot) {
            if (batch.location() instanceof Location.InObject at) {
                waiting.add(batch.extentAt(at));
            } else {
                reader.read(waiting, run::addNext);
                waiting.clear();
                run.addNext(batch.parseInline(partition));
            }
        }
        reader.read(waiting, run::addNext);
    }

    private void readSegments(ObjectReader reader, Run run, int maxBytes) {
        long bytes = 0;
        for (Segment segment : segments) {
            run.requireReached(segment.firstOffset());
            List<Extent> wanted = new ArrayList<>();
            long coveredTo = segment.endOffset();
            for (Extent extent : segment.extents()) {
                if (extent.endOffset() <= run.next) {
                    continue;
                }
                if (bytes > 0 && bytes + extent.weight() > maxBytes) {
                    coveredTo = extent.firstOffset();
                    break;
                }
                wanted.add(extent);
                bytes += extent.weight();
            }
            reader.read(wanted, run::add);
            run.skipTo(coveredTo);
            if (run.next < segment.endOffset()) {
                return;
            }
        }
    }

    private final class Run {
        final List<LogBatch> batches = new ArrayList<>();
        long next;
        long bytesLeft;
        boolean hasMessages;
        boolean full;

        Run(long offset, int maxBytes) {
            next = Math.max(offset, startOffset);
            bytesLeft = maxBytes;
            if (offset < startOffset) {
                batches.add(LogBatch.removed(offset, startOffset));
            }
        }

        void requireReached(long offset) {
            if (offset > next && !full) {
                throw ObjectReader.damaged(
                        ObjectReader.offsets(next, offset), partition, "the database", "Their rows are missing.");
            }
        }

        void addNext(PlacedBatch batch) {
            requireReached(batch.firstOffset());
            add(batch);
        }

        void add(PlacedBatch stored) {
            PlacedBatch batch = full || stored.endOffset() <= next ? null : stored.from(startOffset);
            if (batch == null) {
                return;
            }
            skipTo(batch.firstOffset());
            bytesLeft -= batch.batch().size();
            full = hasMessages && bytesLeft < 0;
            if (!full) {
                batches.add(new LogBatch(batch, batch.endOffset()));
                hasMessages = true;
                next = batch.endOffset();
            }
        }

        void skipTo(long offset) {
            if (full || offset <= next) {
                return;
            }
            batches.add(hasMessages ? new LogBatch(batches.removeLast().placed(), offset) : LogBatch.gap(next, offset));
            next = offset;
        }
    }
}
