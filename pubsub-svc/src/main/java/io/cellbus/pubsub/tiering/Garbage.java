package io.cellbus.pubsub.tiering;

import com.google.common.math.IntMath;
import io.cellbus.pubsub.log.IdTable;
import io.cellbus.pubsub.segment.KeyTable;
import io.cellbus.pubsub.segment.ObjectReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the messages of a partition that a later one with their key has replaced. It reads only key tables, one range
 * of hashes at a time, so its memory is a fixed table and three bits for each message.
 */
final class Garbage {
    private static final int KEYS_AT_ONCE = 500_000;

    /** What a key maps to in place of its tombstone's number, which counts from 1. */
    private static final long A_VALUE = 0;

    private record Tombstone(Marks segment, int ordinal) {}

    /**
     * By the ordinals of one segment's messages.
     *
     * @param tombstones those that nothing has replaced
     * @param covering those of them whose key still has an earlier message
     */
    record Marks(BitSet replaced, BitSet tombstones, BitSet covering) {
        Marks() {
            this(new BitSet(), new BitSet(), new BitSet());
        }
    }

    private Garbage() {}

    /** The tables are in offset order, and so is the result. */
    static List<Marks> find(List<KeyTable> tables, long messages, ObjectReader reader) {
        return find(tables, IntMath.ceilingPowerOfTwo((int) (messages / KEYS_AT_ONCE + 1)), reader);
    }

    static List<Marks> find(List<KeyTable> tables, int ranges, ObjectReader reader) {
        List<Marks> marks = tables.stream().map(table -> new Marks()).toList();
        for (int range = 0; range < ranges; range++) {
            IdTable seen = new IdTable(0);
            List<Tombstone> tombstones = new ArrayList<>();
            for (int i = tables.size() - 1; i >= 0; i--) {
                Marks segment = marks.get(i);

                tables.get(i).forEachIn(range, ranges, reader, (high, low, ordinal, tombstone) -> {
                    long latest = seen.get(high, low);
                    if (latest == IdTable.ABSENT) {
                        seen.add(high, low, tombstone ? tombstones.size() + 1 : A_VALUE);
                        if (tombstone) {
                            segment.tombstones().set(ordinal);
                            tombstones.add(new Tombstone(segment, ordinal));
                        }
                        return;
                    }
                    segment.replaced().set(ordinal);
                    if (latest != A_VALUE) {
                        Tombstone cover = tombstones.get((int) latest - 1);
                        cover.segment().covering().set(cover.ordinal());
                    }
                });
            }
        }
        return marks;
    }
}
