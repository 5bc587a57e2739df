package io.cellbus.platform.relay;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.cellbus.api.Limits;
import io.cellbus.api.stored.SentRound;
import io.cellbus.api.stored.TargetBacklog;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one topic is still owed, by offsets of the input, and the round that is under way. It does no I/O. */
final class Backlog {
    private static final int ROUND_BYTES = 8 * Limits.MIB;
    private static final int ROUND_MESSAGES = 200_000;

    /** At most what marking a message as a dead letter adds to it. */
    private static final int MARK_BYTES = Limits.DEAD_LETTER_HEADERS_BYTES - Limits.HEADERS_BYTES;

    final String topic;
    private final RangeSet<Long> settled = TreeRangeSet.create();
    private final RangeMap<Long, String> refused = TreeRangeMap.create();
    private long start;
    private long end;
    private @Nullable SentRound round;
    private String lastError = "";

    Backlog(String topic, long start) {
        this.topic = topic;
        this.start = start;
        this.end = start;
    }

    static Backlog of(TargetBacklog stored) {
        Backlog backlog = new Backlog(stored.getTopic(), stored.getStart());
        backlog.end = stored.getEnd();
        for (int i = 0; i < stored.getSettledCount(); i += 2) {
            backlog.settled.add(Range.closedOpen(stored.getSettled(i), stored.getSettled(i + 1)));
        }
        stored.getRefusedList().forEach(range -> backlog.refuse(range.getStart(), range.getEnd(), range.getError()));
        backlog.round = stored.hasRound() ? stored.getRound() : null;
        backlog.lastError = stored.getLastError();
        return backlog;
    }

    TargetBacklog stored() {
        TargetBacklog.Builder stored = TargetBacklog.newBuilder()
                .setTopic(topic)
                .setStart(start)
                .setEnd(end)
                .setLastError(lastError);
        if (round != null) {
            stored.setRound(round);
        }
        settled.asRanges()
                .forEach(range -> stored.addSettled(range.lowerEndpoint()).addSettled(range.upperEndpoint()));
        refused.asMapOfRanges()
                .forEach((range, error) -> stored.addRefusedBuilder()
                        .setStart(range.lowerEndpoint())
                        .setEnd(range.upperEndpoint())
                        .setError(error));
        return stored.build();
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    void extendTo(long offset) {
        end = offset;
    }

    boolean isDone() {
        return start >= end;
    }

    @Nullable
    SentRound round() {
        return round;
    }

    void setLastError(String error) {
        lastError = error;
    }

    boolean owes(long offset) {
        return offset >= start && offset < end && !settled.contains(offset);
    }

    boolean hasRefusedBefore(long offset) {
        return !refused.asMapOfRanges().isEmpty() && refused.span().lowerEndpoint() < offset;
    }

    /** Why the offset's copy goes to the dead-letter topic, if it does. */
    @Nullable
    String refusalOf(long offset) {
        return refused.get(offset);
    }

    /** Starts a round with as many of the copies before the limit as fit. Dead letters go first. */
    void openRound(long sequence, int partitions, long limit, Records input, RowList copies) {
        boolean deadLetters = hasRefusedBefore(limit);
        RowList wanted = pick(deadLetters, limit, input, copies);
        long bytes = 0;
        int taken = 0;
        for (; taken < wanted.size() && taken < ROUND_MESSAGES; taken++) {
            bytes += input.bytesOf(wanted.get(taken)) + (deadLetters ? markBytes(input, wanted.get(taken)) : 0);
            if (bytes > ROUND_BYTES && taken > 0) {
                break;
            }
        }
        round = SentRound.newBuilder()
                .setSequence(sequence)
                .setPartitions(partitions)
                .setDeadLetters(deadLetters)
                .setEnd(taken < wanted.size() ? input.offset(wanted.get(taken)) : limit)
                .build();
    }

    private int markBytes(Records input, int row) {
        int errorChars = Objects.requireNonNull(refusalOf(input.offset(row))).length();
        return Math.min(MARK_BYTES, Limits.KIB + topic.length() + 3 * errorChars);
    }

    /** The copies that the open round takes. */
    RowList rowsOfRound(Records input, RowList copies) {
        SentRound open = Objects.requireNonNull(round);
        return pick(open.getDeadLetters(), open.getEnd(), input, copies);
    }

    private RowList pick(boolean deadLetters, long limit, Records input, RowList copies) {
        RowList picked = new RowList();
        boolean unbroken = !deadLetters && settled.isEmpty();
        for (int i = 0; i < copies.size() && input.offset(copies.get(i)) < limit; i++) {
            long offset = input.offset(copies.get(i));
            if (unbroken ? offset >= start : owes(offset) && (!deadLetters || refusalOf(offset) != null)) {
                picked.add(copies.get(i));
            }
        }
        return picked;
    }

    /** All of the round is stored. */
    void completeRound() {
        SentRound open = Objects.requireNonNull(round);
        if (open.getDeadLetters()) {
            List.copyOf(refused.subRangeMap(Range.lessThan(open.getEnd()))
                            .asMapOfRanges()
                            .keySet())
                    .forEach(range -> settle(range.lowerEndpoint(), range.upperEndpoint()));
        } else {
            settle(start, open.getEnd());
        }
        round = null;
    }

    /** Each copy of the round is known to be stored or not, and those that are have been settled. */
    void abandonRound() {
        round = null;
    }

    void settle(long from, long to) {
        if (from <= start && settled.isEmpty() && refused.asMapOfRanges().isEmpty()) {
            start = Math.max(start, to);
            return;
        }
        refused.remove(Range.closedOpen(from, to));
        settled.add(Range.closedOpen(from, to));
        Range<Long> first = settled.rangeContaining(start);
        if (first != null) {
            start = first.upperEndpoint();
            settled.remove(Range.lessThan(start));
        }
    }

    void refuse(long from, long to, String error) {
        refused.putCoalescing(Range.closedOpen(from, to), error);
    }

    /** Refuses all that is owed before the offset. */
    void refuseBefore(long offset, String error) {
        settled.complement()
                .subRangeSet(Range.closedOpen(start, Math.max(start, offset)))
                .asRanges()
                .forEach(range -> refuse(range.lowerEndpoint(), range.upperEndpoint(), error));
    }
}
