package io.cellbus.pubsub.rpc;

import io.cellbus.api.Limits;
import io.cellbus.api.Texts;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.AckRequest;
import io.cellbus.api.v1.AckResponse;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.ExtendRequest;
import io.cellbus.api.v1.NackRequest;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.PullResponse;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.wire.AckIds;
import io.cellbus.pubsub.wire.MessagesJson;
import io.cellbus.pubsub.wire.PlainMessages;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** The ways to take and settle a subscription's messages. */
@Singleton
final class ConsumeApi implements Api {
    private final Consuming consuming;

    ConsumeApi(Consuming consuming) {
        this.consuming = consuming;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(
                                SubscriptionRpcs.PULL,
                                (call, request) -> pull(call, request).map(ConsumeApi::plain))
                        .overRest(
                                (call, request) -> pull(call, request.message()).map(MessagesJson::of)),
                Endpoint.unary(SubscriptionRpcs.PULL_BATCHES, consuming::pull),
                Endpoint.streaming(SubscriptionRpcs.RECEIVE, replies -> new ReceiveStream(consuming, replies)),
                Endpoint.unary(SubscriptionRpcs.SETTLE, consuming::settle).upTo(Limits.SETTLE_REQUEST_BYTES),
                Endpoint.unary(SubscriptionRpcs.ACK, this::ack).upTo(Limits.SETTLE_REQUEST_BYTES),
                Endpoint.unary(SubscriptionRpcs.NACK, this::nack).upTo(Limits.SETTLE_REQUEST_BYTES),
                Endpoint.unary(SubscriptionRpcs.EXTEND, this::extend).upTo(Limits.SETTLE_REQUEST_BYTES));
    }

    private Future<Deliveries> pull(Call call, PullRequest request) {
        return consuming.pull(
                call,
                PullBatchesRequest.newBuilder()
                        .setWorkspace(request.getWorkspace())
                        .setPull(request)
                        .build());
    }

    private static PullResponse plain(Deliveries deliveries) {
        return PullResponse.newBuilder()
                .setLost(deliveries.getLost())
                .addAllMessages(PlainMessages.of(deliveries.getDeliveriesList()))
                .build();
    }

    private Future<AckResponse> ack(Call call, AckRequest request) {
        Settlement.Builder verdict = Settlement.newBuilder().setVerdict(Verdict.ACK);
        return settle(call, request.getWorkspace(), request.getSubscription(), request.getAckIdsList(), verdict);
    }

    private Future<AckResponse> nack(Call call, NackRequest request) {
        Settlement.Builder verdict = Settlement.newBuilder()
                .setVerdict(Verdict.NACK)
                .setError(Texts.cut(request.getError(), Limits.ERROR_CHARS));
        if (request.hasDelay()) {
            verdict.setDuration(request.getDelay());
        }
        return settle(call, request.getWorkspace(), request.getSubscription(), request.getAckIdsList(), verdict);
    }

    private Future<AckResponse> extend(Call call, ExtendRequest request) {
        Settlement.Builder verdict = Settlement.newBuilder().setVerdict(Verdict.EXTEND);
        if (request.hasAckTimeout()) {
            verdict.setDuration(request.getAckTimeout());
        }
        return settle(call, request.getWorkspace(), request.getSubscription(), request.getAckIdsList(), verdict);
    }

    private Future<AckResponse> settle(
            Call call, String workspace, String subscription, List<String> ackIds, Settlement.Builder verdict) {
        SettleRequest request = SettleRequest.newBuilder()
                .setWorkspace(workspace)
                .setSubscription(subscription)
                .addAllSettlements(AckIds.toSettlements(ackIds, verdict.build()))
                .build();
        return consuming
                .settle(call, request)
                .map(response -> AckResponse.newBuilder()
                        .addAllExpiredAckIds(AckIds.expiredIn(request, response))
                        .build());
    }
}
