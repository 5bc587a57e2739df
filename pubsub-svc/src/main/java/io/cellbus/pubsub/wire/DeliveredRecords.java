package io.cellbus.pubsub.wire;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Delivery;

/** Walks the records that a delivery selects from its batch. */
final class DeliveredRecords {
    interface Visitor {
        void visit(RecordReader record, long offset, int attempt);
    }

    private DeliveredRecords() {}

    static void forEach(Delivery delivery, Visitor visitor) {
        RecordReader record = Batch.parse(delivery.getBatch().getData()).reader();
        long first = delivery.getBatch().getFirstOffset();
        for (DeliveredRange range : delivery.getRangesList()) {
            while (first + record.offsetDelta() + 1 < range.getEnd() && record.next()) {
                long offset = first + record.offsetDelta();
                if (offset >= range.getStart()) {
                    visitor.visit(record, offset, range.getAttempt());
                }
            }
        }
    }
}
