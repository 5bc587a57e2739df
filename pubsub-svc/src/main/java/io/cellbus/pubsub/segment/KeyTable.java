package io.cellbus.pubsub.segment;

import com.google.common.math.IntMath;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.KeyTableEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Which of a segment's messages have which keys, so that neither a lookup nor compaction need read the messages to
 * know. Its pages lie back to back, each for an equal range of hashes, and list their messages in offset order.
 */
public record KeyTable(List<Extent.Place> pages) {
    private static final int ENTRY_BYTES = 16;
    private static final int KEYS_PER_PAGE = 1024;

    public interface Visitor {
        /** The ordinal counts the segment's messages from 0. */
        void visit(long hashHigh, int hashLow, int ordinal, boolean tombstone);
    }

    static KeyTable decode(KeyTableEntry entry, List<ObjectId> objects) {
        List<Extent.Place> pages = new ArrayList<>();
        int position = entry.getPosition();
        for (int page = 0; page < entry.getKeysCount(); page++) {
            int size = entry.getKeys(page) * ENTRY_BYTES;
            pages.add(new Extent.Place(objects.get(entry.getObject()), position, size, entry.getChecksums(page)));
            position += size;
        }
        return new KeyTable(pages);
    }

    KeyTableEntry encode(List<ObjectId> objects) {
        KeyTableEntry.Builder entry = KeyTableEntry.newBuilder();
        if (!pages.isEmpty()) {
            entry.setObject(objects.indexOf(pages.getFirst().object()))
                    .setPosition(pages.getFirst().position());
        }
        pages.forEach(page -> entry.addKeys(page.size() / ENTRY_BYTES).addChecksums(page.checksum()));
        return entry.build();
    }

    long bytes() {
        return pages.stream().mapToLong(Extent.Place::size).sum();
    }

    /** Visits the keys in one of a power of two of equal ranges of hashes, each key's latest message first. */
    public void forEachIn(int range, int ranges, ObjectReader reader, Visitor visitor) {
        if (pages.isEmpty()) {
            return;
        }
        int from = (int) ((long) range * pages.size() / ranges);
        for (Region page : reader.read(pages.subList(from, from + Math.max(1, pages.size() / ranges)))) {
            ByteBuffer entries = page.toByteBuffer().slice();
            for (int at = page.length() - ENTRY_BYTES; at >= 0; at -= ENTRY_BYTES) {
                long high = entries.getLong(at);
                if (KeyHash.rangeOf(high, ranges) == range) {
                    int message = entries.getInt(at + 12);
                    visitor.visit(high, entries.getInt(at + 8), message >>> 1, (message & 1) != 0);
                }
            }
        }
    }

    /** The ordinal of the latest message with the key, or -1. */
    public int find(KeyHash key, ObjectReader reader) {
        int[] latest = {-1};
        forEachIn(KeyHash.rangeOf(key.high(), pages.size()), pages.size(), reader, (high, low, ordinal, tombstone) -> {
            if (high == key.high() && low == key.low()) {
                latest[0] = Math.max(latest[0], ordinal);
            }
        });
        return latest[0];
    }

    static final class Builder {
        private ByteBuffer entries = ByteBuffer.allocate(ENTRY_BYTES);
        private int ordinal;

        void add(Batch batch) {
            for (RecordReader record = batch.reader(); record.next(); ordinal++) {
                if (record.has(Field.KEY)) {
                    if (!entries.hasRemaining()) {
                        entries = ByteBuffer.allocate(2 * entries.capacity()).put(entries.flip());
                    }
                    KeyHash key = KeyHash.of(record);
                    entries.putLong(key.high())
                            .putInt(key.low())
                            .putInt(ordinal << 1 | (record.has(Field.TOMBSTONE) ? 1 : 0));
                }
            }
        }

        /** A counting sort by page, which keeps the order within each. */
        KeyTable writeTo(Pack pack) {
            int bytes = entries.position();
            if (bytes == 0) {
                return new KeyTable(List.of());
            }
            int count = IntMath.ceilingPowerOfTwo(Math.ceilDiv(bytes, ENTRY_BYTES * KEYS_PER_PAGE));
            int[] sizes = new int[count];
            for (int at = 0; at < bytes; at += ENTRY_BYTES) {
                sizes[KeyHash.rangeOf(entries.getLong(at), count)] += ENTRY_BYTES;
            }
            List<byte[]> pages = Arrays.stream(sizes).mapToObj(byte[]::new).toList();
            int[] filled = new int[count];
            for (int at = 0; at < bytes; at += ENTRY_BYTES) {
                int page = KeyHash.rangeOf(entries.getLong(at), count);
                entries.get(at, pages.get(page), filled[page], ENTRY_BYTES);
                filled[page] += ENTRY_BYTES;
            }
            return new KeyTable(
                    pages.stream().map(page -> pack.add(Region.of(page))).toList());
        }
    }
}
