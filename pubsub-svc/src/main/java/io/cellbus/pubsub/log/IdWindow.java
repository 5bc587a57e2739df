package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The message ids that one partition stored lately. An id is remembered for the dedup window and up to a quarter
 * longer. None is ever forgotten early: when memory runs out, publishes with ids are refused.
 */
final class IdWindow {
    private static final int GENERATIONS = 4;
    private static final int WORST_BYTES_PER_ID = 43;

    /** Shared by a replica's partitions. */
    static final class Memory {
        private final long capacity;
        private long used;

        Memory(long capacity) {
            this.capacity = capacity;
        }
    }

    private static final class Generation {
        final IdTable table;
        final long firstMillis;
        long lastMillis;

        Generation(long firstOffset, long millis) {
            this.table = new IdTable(firstOffset);
            this.firstMillis = millis;
        }
    }

    private final Memory memory;
    private final Deque<Generation> generations = new ArrayDeque<>();
    private long windowMillis;
    private long bytes;

    IdWindow(Memory memory, long windowMillis) {
        this.memory = memory;
        this.windowMillis = windowMillis;
    }

    void resize(long newWindowMillis) {
        windowMillis = newWindowMillis;
    }

    long windowMillis() {
        return windowMillis;
    }

    void expire(long nowMillis) {
        while (!generations.isEmpty() && generations.getFirst().lastMillis + windowMillis <= nowMillis) {
            charge(-generations.removeFirst().table.bytes());
        }
    }

    /** The last fifth of the memory is kept for partitions that use little, so one busy topic cannot stop all. */
    void requireRoomFor(int ids) {
        long limit = bytes > Limits.MIB ? memory.capacity / 5 * 4 : memory.capacity;
        if (memory.used + (long) ids * WORST_BYTES_PER_ID > limit) {
            throw full();
        }
    }

    static CellbusException full() {
        return Reason.OVERLOADED.because("The server holds all the message ids that it has memory for. Try again"
                + " later, shorten the topic's dedupWindow, or give the server a larger heap.");
    }

    /** The offset that has this id, or {@link IdTable#ABSENT}. */
    long find(IdList ids, int entry) {
        for (Generation generation : generations) {
            long offset = generation.table.get(ids.hashHigh(entry), ids.hashLow(entry));
            if (offset != IdTable.ABSENT) {
                return offset;
            }
        }
        return IdTable.ABSENT;
    }

    void add(IdList ids, int entry, long offset, long millis) {
        Generation current = generations.peekLast();
        if (current == null
                || millis - current.firstMillis > windowMillis / GENERATIONS
                || !current.table.hasRoomFor(offset)) {
            current = new Generation(offset, millis);
            generations.addLast(current);
            charge(current.table.bytes());
        }
        long before = current.table.bytes();
        current.table.add(ids.hashHigh(entry), ids.hashLow(entry), offset);
        current.lastMillis = millis;
        charge(current.table.bytes() - before);
    }

    void clear() {
        expire(Long.MAX_VALUE);
    }

    private void charge(long change) {
        bytes += change;
        memory.used += change;
    }
}
