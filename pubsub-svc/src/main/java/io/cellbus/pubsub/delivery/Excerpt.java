package io.cellbus.pubsub.delivery;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Some messages of a partition, from {@code start} on, in a form that another thread may read. */
record Excerpt(long start, List<Run> runs) {
    private static final int MAX_OFFSETS = 16 * Sieve.STEP;
    private static final int MAX_BYTES = Limits.MIB;
    private static final int RUN_BYTES = 200;

    /** The records of neighbouring offsets. */
    record Run(long start, RecordReader records) {}

    /** Empty if the batch lacks the message. */
    static Excerpt ofOne(LogBatch batch, long offset) {
        return new Excerpt(
                offset,
                batch.nextMessage(offset) == offset
                        ? List.of(new Run(offset, batch.reader(offset, offset + 1)))
                        : List.of());
    }

    /** The memory that it keeps from being freed. */
    @SuppressWarnings("ReferenceEquality")
    long heldBytes() {
        long bytes = 0;
        byte[] previous = null;
        for (Run run : runs) {
            byte[] array = run.records().array();
            bytes += RUN_BYTES + (array == previous ? 0 : array.length);
            previous = array;
        }
        return bytes;
    }

    /** The unsettled messages from an offset of the batch up to {@code limit}, as far as batches are at hand. */
    static Excerpt of(
            LogBatch first, long start, long limit, Progress progress, LongFunction<@Nullable LogBatch> atHand) {
        long end = Math.min(limit, start + MAX_OFFSETS);
        Allowance allowance = new Allowance(MAX_OFFSETS, MAX_BYTES);
        List<Run> runs = new ArrayList<>();
        LogBatch batch = first;
        long unsettledBelow = start;
        for (long at = start; at < end && allowance.hasRoom(); ) {
            if (at >= unsettledBelow) {
                at = progress.firstUnsettledFrom(at);
                unsettledBelow = at < end ? progress.stretchAt(at, end).end() : end;
                continue;
            }
            batch = batch.holds(at) ? batch : atHand.apply(at);
            if (batch == null) {
                break;
            }
            long message = batch.nextMessage(at);
            if (message == at) {
                long taken = allowance.take(batch, at, Math.min(unsettledBelow, batch.runEnd(at)));
                runs.add(new Run(at, batch.reader(at, taken)));
                at = taken;
            } else {
                at = message;
            }
        }
        return new Excerpt(start, runs);
    }
}
