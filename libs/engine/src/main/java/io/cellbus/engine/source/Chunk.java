package io.cellbus.engine.source;

import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.engine.core.Arrival;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A span's messages as rows, with those that are set aside. One thread decodes it, and then another may run it. */
public final class Chunk implements Arrival {
    private record Refusal(Rejection.Kind kind, String reason) {}

    private final StreamSource source;
    private final Span span;
    private final Column[] columns;
    private final long[] causes;
    private int[] selected = RowBatch.allRows();
    private int count;

    /** By row, once there is any. */
    private @Nullable Refusal @Nullable [] refusals;

    /** The watermark that the rows before each, and at last all the rows, give. Empty without an event time. */
    private long[] watermarks = {};

    private long firstCause;
    private long watermarkBefore = Operator.NO_TIME;

    Chunk(StreamSource source, Span span, Column[] columns) {
        this.source = source;
        this.span = span;
        this.columns = columns;
        this.causes = new long[span.size()];
    }

    void rejectAsUndecodable(int row, String reason) {
        // Nothing of a tombstone is used but its key.
        if (!span.messages.isTombstone(row)) {
            refuse(row, Rejection.Kind.UNDECODABLE, reason);
        }
    }

    private void refuse(int row, Rejection.Kind kind, String reason) {
        if (refusals == null) {
            refusals = new Refusal[size()];
        }
        if (refusals[row] == null) {
            refusals[row] = new Refusal(kind, reason);
        }
    }

    private boolean isRefused(int row) {
        return refusals != null && refusals[row] != null;
    }

    void readTimes() {
        Column times = columns[source.getEventTime()];
        long lateness = source.getLateness();
        long maxAhead = source.getMaxAhead();
        long watermark = Operator.NO_TIME;
        watermarks = new long[size() + 1];
        for (int row = 0; row < size(); row++) {
            watermarks[row] = watermark;
            if (isRefused(row) || span.messages.isTombstone(row)) {
                continue;
            }
            if (times.isNull(row)) {
                String name = source.getColumns(source.getEventTime()).getName();
                rejectAsUndecodable(row, "Column " + name + " is the event time, but the message has none.");
            } else if (times.getLong(row) - span.publishTimes[row] > maxAhead) {
                refuse(row, Rejection.Kind.AHEAD, aheadReason(row));
            } else {
                watermark = Math.max(watermark, times.getLong(row) - lateness);
            }
        }
        watermarks[size()] = watermark;
    }

    private String aheadReason(int row) {
        return "Its event time, " + timeOf(row) + ", is more than the stream's maxAhead past its publish time, "
                + Times.format(span.publishTimes[row]) + ".";
    }

    private String timeOf(int row) {
        return Times.format(columns[source.getEventTime()].getLong(row));
    }

    /** Ends the decoding. */
    void select() {
        boolean table = source.getTable();
        for (int row = 0; row < size(); row++) {
            if (table ? !isRefused(row) || makeTombstone(row) : !isRefused(row) && !span.messages.isTombstone(row)) {
                if (count < row) {
                    selected[count] = row;
                }
                count++;
            } else if (count == row) {
                selected = Arrays.copyOf(selected, size());
            }
        }
    }

    /** Compaction will remove the key's earlier row, so the table gives one answer only if that goes now. */
    private boolean makeTombstone(int row) {
        boolean made = false;
        for (int i = 0; i < columns.length; i++) {
            if (source.getColumns(i).getMetadata() == SourceColumn.Metadata.TOMBSTONE) {
                columns[i].setBoolean(row, true);
                made = true;
            }
        }
        return made;
    }

    /** Of its messages, whether or not they give rows. */
    public int size() {
        return causes.length;
    }

    public long nextOffset() {
        return span.lastOffset() + 1;
    }

    /** Their causes and horizons hold once it has {@link #arrive}d. */
    public RowBatch rows() {
        return new RowBatch(columns, selected, count, causes, null, this);
    }

    /** Gives it its place: the number of its first message, and the watermark that this meets. */
    public void arrive(long firstMessage, long watermark) {
        firstCause = firstMessage;
        watermarkBefore = watermark;
        for (int row = 0; row < causes.length; row++) {
            causes[row] = firstMessage + row;
        }
    }

    /** What its own rows make of its partition's watermark. */
    public long watermark() {
        return watermarks.length == 0 ? Operator.NO_TIME : watermarks[size()];
    }

    @Override
    public long horizon(long cause) {
        return watermarks.length == 0
                ? Operator.NO_TIME
                : Math.max(watermarkBefore, watermarks[(int) (cause - firstCause)]);
    }

    @Override
    public void rejectAsLate(long cause) {
        int row = (int) (cause - firstCause);
        if (!isRefused(row)) {
            refuse(
                    row,
                    Rejection.Kind.LATE,
                    "Its event time, " + timeOf(row) + ", is late: the watermark was at " + Times.format(horizon(cause))
                            + ".");
        }
    }

    /** In the order of the messages. */
    public void forEachRejection(Consumer<Rejection> action) {
        for (int row = 0; refusals != null && row < size(); row++) {
            Refusal refusal = refusals[row];
            if (refusal != null) {
                action.accept(new Rejection(
                        refusal.kind(),
                        source.getStream(),
                        source.getTopic(),
                        span.partition,
                        span.offsets[row],
                        refusal.reason(),
                        span.messages.message(row)));
            }
        }
    }
}
