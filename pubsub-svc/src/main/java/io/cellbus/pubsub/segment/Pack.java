package io.cellbus.pubsub.segment;

import io.cellbus.api.batch.Region;
import io.cellbus.fluxdb.objects.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;

/** An object in the making, which may take the blocks of several segments. */
public final class Pack {
    private final ObjectId object;
    private final List<ByteBuffer> parts = new ArrayList<>();
    private int size;

    public Pack(boolean cold) {
        this.object = new ObjectId(UUID.randomUUID(), cold);
    }

    Extent.Place add(Region bytes) {
        Extent.Place place = new Extent.Place(object, size, bytes.length(), checksum(bytes));
        parts.add(bytes.toByteBuffer());
        size += bytes.length();
        return place;
    }

    static int checksum(Region bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), bytes.start(), bytes.length());
        return (int) crc.getValue();
    }

    public ObjectId object() {
        return object;
    }

    public int size() {
        return size;
    }

    public void upload(ObjectStore store) throws IOException {
        store.put(object.name(), parts);
    }
}
