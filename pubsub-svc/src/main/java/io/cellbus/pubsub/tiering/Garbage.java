package io.cellbus.pubsub.tiering;

import com.google.common.math.IntMath;
import io.cellbus.pubsub.log.IdTable;
import io.cellbus.pubsub.segment.KeyTable;
import io.cellbus.pubsub.segment.ObjectReader;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the messages of a partition that a later one with their key has replaced. It reads only key tables, one range
 * of hashes at a time, so its memory is a fixed table and two bits for each message.
 */
final class Garbage {
    private static final int KEYS_AT_ONCE = 500_000;

    /** By the ordinals of one segment's messages. The tombstones are those that nothing has replaced. */
    record Marks(BitSet replaced, BitSet tombstones) {}

    private Garbage() {}

    /** The tables are in offset order, and so is the result. */
    static List<Marks> find(List<KeyTable> tables, long messages, ObjectReader reader) {
        return find(tables, IntMath.ceilingPowerOfTwo((int) (messages / KEYS_AT_ONCE + 1)), reader);
    }

    static List<Marks> find(List<KeyTable> tables, int ranges, ObjectReader reader) {
        List<Marks> marks = tables.stream()
                .map(table -> new Marks(new BitSet(), new BitSet()))
                .toList();
        for (int range = 0; range < ranges; range++) {
            IdTable seen = new IdTable(0);
            for (int i = tables.size() - 1; i >= 0; i--) {
                Marks segment = marks.get(i);
                tables.get(i).forEachIn(range, ranges, reader, (high, low, ordinal, tombstone) -> {
                    if (seen.get(high, low) != IdTable.ABSENT) {
                        segment.replaced().set(ordinal);
                    } else {
                        seen.add(high, low, 0);
                        segment.tombstones().set(ordinal, tombstone);
                    }
                });
            }
        }
        return marks;
    }
}
