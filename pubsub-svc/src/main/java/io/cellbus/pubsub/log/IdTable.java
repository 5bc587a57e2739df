package io.cellbus.pubsub.log;

/** Maps the hashes of ids or keys to offsets in 16 bytes a slot, by open addressing. It only grows, and is dropped whole. */
public final class IdTable {
    public static final long ABSENT = -1;

    private static final int FIRST_SLOTS = 16;

    /** Keeps the pause of the last doubling to milliseconds. */
    private static final int MAX_SLOTS = 1 << 20;

    private final long firstOffset;

    /** Pairs: the hash's high 64 bits, then its low 32 above the offset's distance from the first, plus one. */
    private long[] slots = new long[2 * FIRST_SLOTS];

    private int size;

    public IdTable(long firstOffset) {
        this.firstOffset = firstOffset;
    }

    public long get(long hashHigh, int hashLow) {
        for (int at = home(hashHigh); slots[at + 1] != 0; at = following(at)) {
            if (slots[at] == hashHigh && (int) (slots[at + 1] >>> 32) == hashLow) {
                return firstOffset + (int) slots[at + 1] - 1;
            }
        }
        return ABSENT;
    }

    boolean hasRoomFor(long offset) {
        return size < MAX_SLOTS / 4 * 3 && offset - firstOffset < Integer.MAX_VALUE;
    }

    public void add(long hashHigh, int hashLow, long offset) {
        if (size == slots.length / 2 / 4 * 3) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (int at = 0; at < old.length; at += 2) {
                if (old[at + 1] != 0) {
                    place(old[at], old[at + 1]);
                }
            }
        }
        place(hashHigh, ((long) hashLow << 32) | (offset - firstOffset + 1));
        size++;
    }

    private void place(long hashHigh, long rest) {
        int at = home(hashHigh);
        while (slots[at + 1] != 0) {
            at = following(at);
        }
        slots[at] = hashHigh;
        slots[at + 1] = rest;
    }

    private int home(long hashHigh) {
        return (int) (hashHigh << 1) & (slots.length - 1);
    }

    private int following(int at) {
        return (at + 2) & (slots.length - 1);
    }

    long bytes() {
        return (long) slots.length * Long.BYTES;
    }
}
