package io.cellbus.pubsub.delivery;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;

/** A ticket of a subscription over a pattern: half of its id, the id of the branch, and the branch's own ticket. */
record BranchTicket(long branch, ByteString own) {
    private static final int PREFIX_BYTES = Integer.BYTES + Long.BYTES;

    static BranchTicket parse(ByteString bytes, long subscriptionId) {
        ByteBuffer fields = bytes.asReadOnlyByteBuffer();
        if (bytes.size() != PREFIX_BYTES + Ticket.BYTES || fields.getInt() != (int) subscriptionId) {
            throw Ticket.foreign();
        }
        return new BranchTicket(fields.getLong(), bytes.substring(PREFIX_BYTES));
    }

    ByteString toBytes(long subscriptionId) {
        return ByteString.copyFrom(ByteBuffer.allocate(PREFIX_BYTES)
                        .putInt((int) subscriptionId)
                        .putLong(branch)
                        .flip())
                .concat(own);
    }
}
