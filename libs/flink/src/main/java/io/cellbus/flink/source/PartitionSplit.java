package io.cellbus.flink.source;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * What is left to read of one partition.
 *
 * @param epoch that of the message just before the offset, or 0
 */
record PartitionSplit(int partition, long incarnation, long epoch, long offset, long endOffset) implements SourceSplit {
    static final long ENDLESS = Long.MAX_VALUE;

    @Override
    public String splitId() {
        return Integer.toString(partition);
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(partition);
        out.writeLong(incarnation);
        out.writeLong(epoch);
        out.writeLong(offset);
        out.writeLong(endOffset);
    }

    static PartitionSplit read(DataInput in) throws IOException {
        return new PartitionSplit(in.readInt(), in.readLong(), in.readLong(), in.readLong(), in.readLong());
    }
}
