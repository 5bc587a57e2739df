package io.cellbus.bench.driver;

import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import java.util.List;

/** Batch calls over gRPC. It pulls by single calls, as REST must, because a consumer's stream would prefetch. */
record GrpcCaller(Cellbus cellbus, Publisher publisher, String subscription) implements Driver.BatchCaller {
    @Override
    public int publish(List<byte[]> payloads) {
        List<Message> messages = payloads.stream()
                .map(payload -> Message.of(Form.JSON, UnsafeByteOperations.unsafeWrap(payload)))
                .toList();
        return publisher.publishAll(messages).join().size();
    }

    @Override
    public int pullAndAck(Tally tally) {
        PullRequest.Builder pull = PullRequest.newBuilder()
                .setWorkspace(cellbus.workspace())
                .setSubscription(subscription)
                .setMax(MESSAGES);
        Deliveries deliveries = cellbus.callAndWait(
                SubscriptionRpcs.PULL_BATCHES,
                PullBatchesRequest.newBuilder().setPull(pull).build());
        SettleRequest.Builder settle = SettleRequest.newBuilder().setSubscription(subscription);
        int pulled = 0;
        for (Delivery delivery : deliveries.getDeliveriesList()) {
            pulled += read(delivery, tally, settle.addSettlementsBuilder());
        }
        if (pulled > 0
                && cellbus.callAndWait(SubscriptionRpcs.SETTLE, settle.build()).getExpiredCount() > 0) {
            throw new IllegalStateException("Acknowledgements came too late.");
        }
        return pulled;
    }

    @Override
    public void close() {
        publisher.close();
    }

    /** Tallies the delivered messages, and fills in their acknowledgement. */
    private static int read(Delivery delivery, Tally tally, Settlement.Builder ack) {
        ack.setTicket(delivery.getTicket()).setVerdict(Verdict.ACK);
        RecordReader records = Batch.parse(delivery.getBatch().getData()).reader();
        int count = 0;
        for (DeliveredRange range : delivery.getRangesList()) {
            ack.addRangesBuilder().setStart(range.getStart()).setEnd(range.getEnd());
            long offset = -1;
            while (offset + 1 < range.getEnd() && records.next()) {
                offset = delivery.getBatch().getFirstOffset() + records.offsetDelta();
                if (offset >= range.getStart()) {
                    tally.add(records.toMessage().payload());
                    count++;
                }
            }
        }
        return count;
    }
}
