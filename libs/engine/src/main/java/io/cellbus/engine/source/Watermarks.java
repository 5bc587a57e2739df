package io.cellbus.engine.source;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Operator;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/** The watermarks of a stream and its partitions. None ever goes back. For one thread. */
public final class Watermarks {
    private long[] partitions = {};
    private final BitSet idle = new BitSet();
    private long stream = Operator.NO_TIME;

    public void cover(int count) {
        int known = partitions.length;
        if (count > known) {
            partitions = Arrays.copyOf(partitions, count);
            Arrays.fill(partitions, known, count, Operator.NO_TIME);
        }
    }

    public long ofStream() {
        return stream;
    }

    /** What the partition's next message meets. */
    public long of(int partition) {
        return Math.max(stream, partitions[partition]);
    }

    public boolean isIdle(int partition) {
        return idle.get(partition);
    }

    public boolean isAllIdle() {
        return partitions.length > 0 && idle.cardinality() == partitions.length;
    }

    public void setIdle(int partition, boolean isIdle) {
        idle.set(Objects.checkIndex(partition, partitions.length), isIdle);
        follow();
    }

    /** After messages of the partition. */
    public void advance(int partition, long watermark) {
        partitions[partition] = Math.max(partitions[partition], watermark);
        setIdle(partition, false);
    }

    public void advanceStream(long watermark) {
        stream = Math.max(stream, watermark);
    }

    /** If all are idle it takes the greatest, so that the order in which they became so does not matter. */
    private void follow() {
        long leastActive = Operator.END_OF_TIME;
        long greatest = Operator.NO_TIME;
        for (int partition = 0; partition < partitions.length; partition++) {
            greatest = Math.max(greatest, partitions[partition]);
            if (!idle.get(partition)) {
                leastActive = Math.min(leastActive, partitions[partition]);
            }
        }
        advanceStream(Math.min(leastActive, greatest));
    }

    /** Which partitions are idle is left out, as messages may have come by the time of a load. */
    public void save(CodedOutputStream out) throws IOException {
        out.writeSInt64NoTag(stream);
        out.writeUInt32NoTag(partitions.length);
        for (long watermark : partitions) {
            out.writeSInt64NoTag(watermark);
        }
    }

    public void load(CodedInputStream in) throws IOException {
        stream = in.readSInt64();
        int count = in.readUInt32();
        cover(count);
        for (int partition = 0; partition < count; partition++) {
            partitions[partition] = in.readSInt64();
        }
    }
}
