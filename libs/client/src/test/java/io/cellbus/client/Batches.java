package io.cellbus.client;

import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.StoredBatch;

/** What a cell would send. Each letter of {@code keys} is a message with that key; a dot is one with none. */
final class Batches {
    private Batches() {}

    static StoredBatch.Builder stored(long firstOffset, String keys) {
        BatchBuilder batch = new BatchBuilder(0);
        for (int i = 0; i < keys.length(); i++) {
            Message message = Message.text(Long.toString(firstOffset + i));
            batch.add(keys.charAt(i) == '.' ? message : message.withKey(keys.substring(i, i + 1)));
        }
        return StoredBatch.newBuilder()
                .setFirstOffset(firstOffset)
                .setData(batch.build(Codec.LZ4, Producer.NONE).bytes().toByteString());
    }

    static Delivery.Builder delivery(long firstOffset, String keys) {
        return Delivery.newBuilder()
                .setTicket(ByteString.copyFromUtf8("ticket " + firstOffset))
                .setBatch(stored(firstOffset, keys))
                .addRanges(range(firstOffset, firstOffset + keys.length(), 1));
    }

    static DeliveredRange range(long start, long end, int attempt) {
        return DeliveredRange.newBuilder()
                .setStart(start)
                .setEnd(end)
                .setAttempt(attempt)
                .build();
    }

    static Deliveries.Builder deliveries(Order order) {
        Deliveries.Builder deliveries = Deliveries.newBuilder().setOrder(order).setBytes(1000);
        deliveries.getAckTimeoutBuilder().setSeconds(600);
        return deliveries;
    }
}
