package io.cellbus.pubsub.rpc;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.platform.Durations;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Replies;
import io.cellbus.pubsub.wire.PlainMessages;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One Receive stream: it pulls for its client, one pull at a time, while the client has credits. */
final class ReceiveStream implements Endpoint.Handler<ReceiveRequest, Void> {
    /** Short enough that an idle stream soon notices a revoked token. */
    private static final long WAIT_MILLIS = 15_000;

    /** Small enough that the client works on one reply while the next is read. */
    private static final int REPLY_BYTES = Limits.MIB;

    private static final long MAX_CREDIT = Long.MAX_VALUE / 4;

    private record Opening(Call call, ReceiveRequest request) {}

    private final Consuming consuming;
    private final Replies<Deliveries> replies;
    private @Nullable Opening opening;
    private @Nullable Promise<Void> pullAbandoned;
    private long creditMessages;
    private long creditBytes;
    private long heldMessages;
    private boolean draining;

    ReceiveStream(Consuming consuming, Replies<Deliveries> replies) {
        this.consuming = consuming;
        this.replies = replies;
        replies.ended().onSuccess(ended -> {
            if (pullAbandoned != null) {
                pullAbandoned.tryComplete();
            }
        });
    }

    @Override
    public Future<Void> handle(Call call, ReceiveRequest request) {
        if (request.getCreditMessages() < 0 || request.getCreditBytes() < 0) {
            throw Reason.INVALID_ARGUMENT.because("Credits cannot be negative.");
        }
        if (opening == null) {
            opening = new Opening(call, request);
            creditBytes = request.getCreditBytes() == 0 ? MAX_CREDIT : 0;
        }
        creditMessages += request.getCreditMessages();
        creditBytes = Math.min(MAX_CREDIT, creditBytes + Math.min(MAX_CREDIT, request.getCreditBytes()));
        int finished = request.hasFinishedMessages() ? request.getFinishedMessages() : request.getCreditMessages();
        heldMessages = Math.max(0, heldMessages - finished);
        pullIfAllowed();
        return Future.succeededFuture();
    }

    private void pullIfAllowed() {
        boolean allowed = creditMessages > 0 && creditBytes > 0 && !(draining && heldMessages > 0);
        if (!allowed || pullAbandoned != null || replies.ended().isComplete()) {
            return;
        }
        Opening opened = Objects.requireNonNull(opening);
        Promise<Void> abandoned = Promise.promise();
        pullAbandoned = abandoned;
        opened.call()
                .reauthorize()
                .get()
                .compose(caller -> consuming.pull(
                        new Call(caller, opened.call().reauthorize(), abandoned.future()), nextPull(opened.request())))
                .compose(deliveries -> send(deliveries, opened.request().getPlain()))
                .onFailure(failure -> {
                    abandoned.tryComplete();
                    replies.fail(failure);
                })
                .onSuccess(sent -> {
                    pullAbandoned = null;
                    pullIfAllowed();
                });
    }

    private PullBatchesRequest nextPull(ReceiveRequest opened) {
        return PullBatchesRequest.newBuilder()
                .setWorkspace(opened.getWorkspace())
                .setHolding(heldMessages > 0)
                .setPull(PullRequest.newBuilder()
                        .setSubscription(opened.getSubscription())
                        .setMax((int) Math.min(creditMessages, Limits.MESSAGES_PER_READ))
                        .setMaxBytes((int) Math.min(creditBytes, REPLY_BYTES))
                        .setWait(Durations.ofMillis(WAIT_MILLIS)))
                .build();
    }

    private Future<Void> send(Deliveries deliveries, boolean plain) {
        draining = deliveries.getDrain();
        if (deliveries.getDeliveriesCount() == 0 && deliveries.getLost() == 0) {
            return Future.succeededFuture();
        }
        for (Delivery delivery : deliveries.getDeliveriesList()) {
            for (DeliveredRange range : delivery.getRangesList()) {
                creditMessages -= range.getEnd() - range.getStart();
                heldMessages += range.getEnd() - range.getStart();
            }
        }
        creditBytes -= deliveries.getBytes();
        // From here on the client may get the messages even if the stream ends, so only a failed send releases them.
        pullAbandoned = Promise.promise();
        return replies.send(
                plain
                        ? deliveries.toBuilder()
                                .clearDeliveries()
                                .addAllMessages(PlainMessages.of(deliveries.getDeliveriesList()))
                                .build()
                        : deliveries);
    }
}
