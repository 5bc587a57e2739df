package io.cellbus.streaming.checkpoint;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Region;
import io.cellbus.platform.relay.Outbox;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** A step's output as one stream: the number of parcels, then each one's topic, length and batch. */
final class Parcels {
    private Parcels() {}

    static long bytesOf(List<Outbox.Parcel> parcels) {
        return parcels.stream().mapToLong(parcel -> parcel.batch().size()).sum();
    }

    static void write(List<Outbox.Parcel> parcels, OutputStream stream) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        out.writeInt(parcels.size());
        for (Outbox.Parcel parcel : parcels) {
            Region batch = parcel.batch().bytes();
            out.writeUTF(parcel.topic());
            out.writeInt(batch.length());
            out.write(batch.array(), batch.start(), batch.length());
        }
    }

    static List<Outbox.Parcel> read(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        List<Outbox.Parcel> parcels = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            String topic = in.readUTF();
            byte[] batch = new byte[in.readInt()];
            in.readFully(batch);
            parcels.add(new Outbox.Parcel(topic, Batch.parse(Region.of(batch))));
        }
        return parcels;
    }
}
