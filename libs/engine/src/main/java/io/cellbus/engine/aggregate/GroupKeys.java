package io.cellbus.engine.aggregate;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Numbers the keys of groups, from 1, and notes each one's latest pane and its cell there. All that a row needs lies in
 * one entry, and a batch's entries are fetched together, as many groups do not fit the processor's cache.
 */
final class GroupKeys {
    /** An entry is a key's two words, a time, and then a cell in the lower half and the next entry in the upper. */
    private static final int WORDS = 4;

    private static final int TIME = 2;
    private static final int LINK = 3;
    private static final int BUCKETS_PER_ENTRY = 2;

    /** An entry, its buckets, and the number that a merge notes for it. */
    private static final int BYTES_PER_ENTRY = 48;

    /** Fewer keys stay in the cache. */
    private static final int MANY_KEYS = 8192;

    private final KeyWords words;
    private final Account account;

    /** Random, so that no input can be made to collide. No order depends on them. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final long salt = ThreadLocalRandom.current().nextLong();

    private long[] entries = new long[WORDS];
    private int[] buckets = new int[BUCKETS_PER_ENTRY];
    private int used = 1;
    private int firstFree;

    GroupKeys(int[] keys, Budget budget) {
        this.words = new KeyWords(keys, budget);
        this.account = new Account(budget);
    }

    /** Returns the number of each row's key. That of a new key has no time. */
    int[] intern(Column[] columns, int[] rows, int count) {
        long[] sought = new long[2 * count];
        for (int i = 0; i < count; i++) {
            words.fromRow(columns, rows[i], sought, 2 * i);
        }
        int[] keys = new int[count];
        if (used > MANY_KEYS) {
            prefetch(sought, keys);
        }
        for (int i = 0; i < count; i++) {
            keys[i] = intern(sought[2 * i], sought[2 * i + 1]);
        }
        return keys;
    }

    /** No read in these loops waits for another. What they store serves only to keep the compiler from dropping them. */
    private void prefetch(long[] sought, int[] scratch) {
        for (int i = 0; i < scratch.length; i++) {
            scratch[i] = buckets[bucketOf(sought[2 * i], sought[2 * i + 1])];
        }
        for (int i = 0; i < scratch.length; i++) {
            scratch[i] = (int) entries[WORDS * scratch[i]] + next(scratch[i]);
        }
    }

    int intern(byte[] key) {
        long[] sought = new long[2];
        words.fromBytes(key, key.length, sought, 0);
        return intern(sought[0], sought[1]);
    }

    private int intern(long first, long second) {
        for (int key = buckets[bucketOf(first, second)]; key != 0; key = next(key)) {
            if (entries[WORDS * key] == first && entries[WORDS * key + 1] == second) {
                return key;
            }
        }
        return add(first, second);
    }

    private int add(long first, long second) {
        int key = firstFree;
        if (key != 0) {
            firstFree = next(key);
        } else {
            if (WORDS * used == entries.length) {
                grow();
            }
            key = used++;
        }
        entries[WORDS * key] = first;
        entries[WORDS * key + 1] = second;
        entries[WORDS * key + TIME] = Operator.NO_TIME;
        link(key);
        return key;
    }

    /** Every entry is in use. */
    private void grow() {
        account.charge((long) BYTES_PER_ENTRY * used);
        entries = Arrays.copyOf(entries, 2 * entries.length);
        buckets = new int[2 * buckets.length];
        for (int key = 1; key < used; key++) {
            link(key);
        }
    }

    private void link(int key) {
        int bucket = bucketOf(entries[WORDS * key], entries[WORDS * key + 1]);
        setLink(key, buckets[bucket], latestCell(key));
        buckets[bucket] = key;
    }

    void remove(int key) {
        int bucket = bucketOf(entries[WORDS * key], entries[WORDS * key + 1]);
        int before = buckets[bucket];
        if (before == key) {
            buckets[bucket] = next(key);
        } else {
            while (next(before) != key) {
                before = next(before);
            }
            setLink(before, next(key), latestCell(before));
        }
        words.forget(entries[WORDS * key], entries[WORDS * key + 1]);
        setLink(key, firstFree, 0);
        firstFree = key;
    }

    private int bucketOf(long first, long second) {
        long left = first ^ seed;
        long right = second ^ salt;
        long mixed = (left * right) ^ Math.multiplyHigh(left, right);
        return (int) ((mixed * 0x9E3779B97F4A7C15L) >>> Integer.SIZE) & (buckets.length - 1);
    }

    private int next(int key) {
        return (int) (entries[WORDS * key + LINK] >>> Integer.SIZE);
    }

    private void setLink(int key, int next, int cell) {
        entries[WORDS * key + LINK] = (long) next << Integer.SIZE | cell;
    }

    long latestTime(int key) {
        return entries[WORDS * key + TIME];
    }

    int latestCell(int key) {
        return (int) entries[WORDS * key + LINK];
    }

    void setLatest(int key, long time, int cell) {
        entries[WORDS * key + TIME] = time;
        setLink(key, next(key), cell);
    }

    /** Every key's number is below this. */
    int capacity() {
        return entries.length / WORDS;
    }

    /** Sets the first columns of a row. */
    void toRow(int key, Column[] columns, int row) {
        words.toRow(entries[WORDS * key], entries[WORDS * key + 1], columns, row);
    }

    byte[] toBytes(int key) {
        return words.toBytes(entries[WORDS * key], entries[WORDS * key + 1]);
    }

    /** It must not be used again. */
    void release() {
        words.release();
        account.release();
    }
}
