package io.cellbus.pubsub.delivery;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import java.nio.ByteBuffer;

/**
 * Names one delivery, precisely enough that a late verdict cannot land on another message.
 *
 * @param generation its high half names the subscription, and its low half changes with each seek
 * @param epoch the run of writes that stored the messages; a failover may reuse their offsets, but not this
 * @param lease 48 random bits
 */
record Ticket(long generation, long epoch, int partition, long lease) {
    static final long LEASE_MASK = (1L << 48) - 1;

    static final int BYTES = 3 * Long.BYTES;

    static long generation(long subscriptionId, int nonce) {
        return (subscriptionId << 32) | Integer.toUnsignedLong(nonce);
    }

    static Ticket parse(ByteString bytes, long subscriptionId, int partitions) {
        if (bytes.size() == BYTES) {
            ByteBuffer fields = bytes.asReadOnlyByteBuffer();
            long generation = fields.getLong();
            long epoch = fields.getLong();
            long rest = fields.getLong();
            int partition = (int) (rest >>> 48);
            if (generation(subscriptionId, (int) generation) == generation && partition < partitions) {
                return new Ticket(generation, epoch, partition, rest & LEASE_MASK);
            }
        }
        throw foreign();
    }

    static CellbusException foreign() {
        return Reason.INVALID_ARGUMENT.because("An ack id or ticket is not one of this subscription.");
    }

    ByteString toBytes() {
        return ByteString.copyFrom(ByteBuffer.allocate(BYTES)
                .putLong(generation)
                .putLong(epoch)
                .putLong(((long) partition << 48) | lease)
                .flip());
    }
}
