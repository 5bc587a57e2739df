package io.cellbus.platform.relay;

import io.cellbus.api.Limits;
import io.cellbus.api.Partitioner;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One partition's part of a round: copies of the input's messages at these offsets. */
@SuppressWarnings("ArrayRecordComponent") // Shares are never compared.
record Share(int partition, long[] offsets, Batch batch) {
    private static final int MIN_COMPRESSED_BYTES = Limits.KIB;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** The same rows always give the same shares. */
    static List<Share> deal(Records records, RowList rows, int partitions, Producer producer) {
        if (partitions == 1) {
            return rows.size() == 0 ? List.of() : List.of(of(0, records, rows, producer));
        }
        Map<Integer, RowList> dealt = new HashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            int row = rows.get(i);
            int partition = records.at(row).partitionAmong(partitions);
            if (partition == Partitioner.ANY) {
                // Scrambled, or a topic that gets every other message would use half of its partitions.
                partition = (int) Math.unsignedMultiplyHigh(records.offset(row) * GOLDEN_RATIO, partitions);
            }
            dealt.computeIfAbsent(partition, first -> new RowList()).add(row);
        }
        List<Share> shares = new ArrayList<>(dealt.size());
        dealt.forEach((partition, own) -> shares.add(of(partition, records, own, producer)));
        return shares;
    }

    private static Share of(int partition, Records records, RowList rows, Producer producer) {
        long[] offsets = new long[rows.size()];
        int bytes = 0;
        for (int i = 0; i < rows.size(); i++) {
            offsets[i] = records.offset(rows.get(i));
            bytes += records.bytesOf(rows.get(i));
        }
        BatchBuilder batch = new BatchBuilder(bytes);
        for (int i = 0; i < rows.size(); i++) {
            batch.add(records.at(rows.get(i)), 0);
        }
        return new Share(
                partition, offsets, batch.build(bytes < MIN_COMPRESSED_BYTES ? Codec.NONE : Codec.LZ4, producer));
    }
}
