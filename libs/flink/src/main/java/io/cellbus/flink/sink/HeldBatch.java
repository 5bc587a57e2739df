package io.cellbus.flink.sink;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Region;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Messages that wait in Flink's state for their checkpoint to complete, with all that decides how they are sent. */
record HeldBatch(Batch batch, int partitions) {
    long sequence() {
        return batch.producer().sequence();
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(partitions);
        out.writeInt(batch.size());
        out.write(batch.bytes().array(), batch.bytes().start(), batch.size());
    }

    static HeldBatch read(DataInput in) throws IOException {
        int partitions = in.readInt();
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return new HeldBatch(Batch.parse(Region.of(bytes)), partitions);
    }
}
