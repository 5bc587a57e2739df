package io.cellbus.engine.state;

import io.cellbus.engine.core.Budget;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key a slot, so that its values can lie in plain arrays. Slots count from 0 in the order in which keys are
 * added, except that those of removed keys are used again. For one thread.
 */
public final class KeyTable {
    public static final int ABSENT = -1;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** A key's array header and padding, its reference, and its share of the buckets. */
    private static final int BYTES_PER_KEY = 56;

    private final Budget budget;

    /** Random, so that no input can be made to collide. No order depends on them. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final long salt = ThreadLocalRandom.current().nextLong();

    /** A hash in the upper half and a slot plus 1 in the lower, or 0. */
    private long[] buckets = new long[8];

    private byte[] @Nullable [] keys = new byte[4][];
    private int[] freeSlots = new int[0];
    private int free;
    private int slots;
    private long bytes;

    public KeyTable(Budget budget) {
        this.budget = budget;
    }

    public int size() {
        return slots - free;
    }

    /** Every slot is below this. */
    public int slots() {
        return slots;
    }

    /** Its bytes never change. */
    public byte[] key(int slot) {
        return Objects.requireNonNull(keys[slot]);
    }

    public int find(byte[] key, int length) {
        return slotIn(buckets[bucketOf(key, length, hash(key, length))]);
    }

    /** Returns the key's slot. The key is new if the size has grown. */
    public int intern(byte[] key, int length) {
        int hash = hash(key, length);
        int bucket = bucketOf(key, length, hash);
        return buckets[bucket] != 0 ? slotIn(buckets[bucket]) : add(Arrays.copyOf(key, length), hash, bucket);
    }

    /** The same for a key whose bytes never change, which it need not copy. */
    public int internShared(byte[] key) {
        int hash = hash(key, key.length);
        int bucket = bucketOf(key, key.length, hash);
        return buckets[bucket] != 0 ? slotIn(buckets[bucket]) : add(key, hash, bucket);
    }

    private int add(byte[] key, int hash, int bucket) {
        charge(BYTES_PER_KEY + key.length);
        int slot = free > 0 ? freeSlots[--free] : slots++;
        if (slot == keys.length) {
            keys = Arrays.copyOf(keys, 2 * slot);
        }
        keys[slot] = key;
        buckets[bucket] = (long) hash << Integer.SIZE | (slot + 1);
        if (2 * size() > buckets.length) {
            grow();
        }
        return slot;
    }

    public void remove(int slot) {
        byte[] key = key(slot);
        int mask = buckets.length - 1;
        int hole = bucketOf(key, key.length, hash(key, key.length));
        for (int at = (hole + 1) & mask; buckets[at] != 0; at = (at + 1) & mask) {
            // An entry moves back unless that would put it before its home.
            if (((at - hashIn(buckets[at])) & mask) >= ((at - hole) & mask)) {
                buckets[hole] = buckets[at];
                hole = at;
            }
        }
        buckets[hole] = 0;
        keys[slot] = null;
        if (free == freeSlots.length) {
            freeSlots = Arrays.copyOf(freeSlots, 2 * free + 4);
        }
        freeSlots[free++] = slot;
        charge(-(BYTES_PER_KEY + key.length));
    }

    /** Gives its bytes back to the budget. It must not be used again. */
    public void release() {
        charge(-bytes);
    }

    private void charge(long change) {
        bytes += change;
        budget.charge(change);
    }

    private int bucketOf(byte[] key, int length, int hash) {
        int mask = buckets.length - 1;
        for (int at = hash & mask; ; at = (at + 1) & mask) {
            long entry = buckets[at];
            if (entry == 0) {
                return at;
            }
            if (hashIn(entry) == hash) {
                byte[] held = key(slotIn(entry));
                if (Arrays.equals(held, 0, held.length, key, 0, length)) {
                    return at;
                }
            }
        }
    }

    private void grow() {
        long[] old = buckets;
        buckets = new long[2 * old.length];
        int mask = buckets.length - 1;
        for (long entry : old) {
            if (entry != 0) {
                int at = hashIn(entry) & mask;
                while (buckets[at] != 0) {
                    at = (at + 1) & mask;
                }
                buckets[at] = entry;
            }
        }
    }

    private static int hashIn(long entry) {
        return (int) (entry >>> Integer.SIZE);
    }

    private static int slotIn(long entry) {
        return (int) entry - 1;
    }

    private int hash(byte[] key, int length) {
        long hash = seed + length;
        long last = 0;
        if (length >= Long.BYTES) {
            for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
                hash = mix(hash, (long) LONGS.get(key, at));
            }
            last = (long) LONGS.get(key, length - Long.BYTES);
        } else {
            for (int at = 0; at < length; at++) {
                last = last << Byte.SIZE | (key[at] & 0xff);
            }
        }
        return (int) ((mix(hash, last) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
    }

    private long mix(long hash, long word) {
        long salted = word ^ salt;
        return (hash * salted) ^ Math.multiplyHigh(hash, salted);
    }
}
