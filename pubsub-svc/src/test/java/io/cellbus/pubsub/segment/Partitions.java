package io.cellbus.pubsub.segment;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.fluxdb.objects.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Random partitions, and a store in memory to put their segments in. */
public final class Partitions implements ObjectStore {
    /** One message, as a reader should find it. */
    public record Entry(long offset, long millis, String key, boolean tombstone, String text) {}

    public final List<Entry> entries = new ArrayList<>();
    public final List<Segment> segments = new ArrayList<>();
    final Map<String, byte[]> objects = new HashMap<>();
    private final Random random;
    private long next;
    private long millis = 1;

    /** It has gaps within batches, between them, and at the ends of segments. */
    public Partitions(long seed, int keys, int maxBatch) throws IOException {
        random = new Random(seed);
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            Pack pack = new Pack(random.nextBoolean());
            SegmentBuilder builder = new SegmentBuilder(pack, next, true);
            for (int batches = random.nextInt(8); batches > 0; batches--) {
                next += gap();
                builder.add(batch(keys, 1 + random.nextInt(maxBatch)));
            }
            next += 1 + gap();
            Segment made = builder.finish(next);
            pack.upload(this);
            segments.add(Segment.decode(made.firstOffset(), next, Segment.FORMAT, made.encodeIndex()));
        }
    }

    private int gap() {
        return random.nextInt(4) == 0 ? random.nextInt(200) : 0;
    }

    private PlacedBatch batch(int keys, int count) {
        BatchBuilder batch = new BatchBuilder(0);
        long first = next;
        millis += random.nextInt(3);
        for (int n = 0; n < count; n++) {
            int gap = n == 0 ? 0 : gap();
            String key = "k" + random.nextInt(keys);
            Message message = random.nextInt(6) == 0
                    ? Message.tombstone(key)
                    : Message.text(next + "x".repeat(random.nextInt(count * 4) == 0 ? 200_000 : 5))
                            .withKey(key);
            BatchBuilder alone = new BatchBuilder(0);
            alone.add(message);
            RecordReader record = alone.build(Codec.NONE, Producer.NONE).reader();
            record.next();
            batch.add(record, gap);
            next += gap;
            entries.add(new Entry(next++, millis, key, message.tombstone(), message.payloadText()));
        }
        return new PlacedBatch(
                first, next, 1, millis, batch.build(random.nextBoolean() ? Codec.LZ4 : Codec.NONE, Producer.NONE));
    }

    public static List<Entry> entriesOf(PlacedBatch batch) {
        List<Entry> found = new ArrayList<>();
        for (RecordReader record = batch.batch().reader(); record.next(); ) {
            Message message = record.toMessage();
            found.add(new Entry(
                    batch.firstOffset() + record.offsetDelta(),
                    batch.timeMillis(),
                    message.key().toStringUtf8(),
                    message.tombstone(),
                    message.payloadText()));
        }
        return found;
    }

    public List<Entry> entriesOf(Segment segment) {
        return entries.stream()
                .filter(entry -> entry.offset() >= segment.firstOffset() && entry.offset() < segment.endOffset())
                .toList();
    }

    public ObjectReader reader() {
        return new ObjectReader(this, 0);
    }

    @Override
    public void put(String name, List<ByteBuffer> parts) {
        ByteBuffer whole = ByteBuffer.allocate(
                parts.stream().mapToInt(ByteBuffer::remaining).sum());
        parts.forEach(part -> whole.put(part.duplicate()));
        objects.put(name, whole.array());
    }

    @Override
    public byte[] read(String name, long position, int length) {
        return Arrays.copyOfRange(objects.get(name), (int) position, (int) position + length);
    }

    @Override
    public InputStream open(String name) {
        return new ByteArrayInputStream(objects.get(name));
    }

    @Override
    public void delete(String name) {
        objects.remove(name);
    }

    @Override
    public boolean isEmpty() {
        return objects.isEmpty();
    }

    @Override
    public int worthwhileBytes() {
        return 0;
    }

    @Override
    public void close() {}
}
