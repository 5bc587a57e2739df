package io.cellbus.pubsub.rpc;

import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.rpc.Call;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.AnySubscription;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.Reserved;
import io.vertx.core.Future;
import jakarta.inject.Singleton;

/** Pull and settle, which every other way to consume is made of. */
@Singleton
final class Consuming {
    private final Catalog catalog;
    private final Replica<Broker> replica;

    Consuming(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    /** If the call is abandoned, before or after this completes, its messages go back untried. */
    Future<Deliveries> pull(Call call, PullBatchesRequest request) {
        Reserved.requireOpenTo(call.caller(), request.getPull().getSubscription());
        boolean forwarded = call.caller().replica();
        return catalog.withSubscription(
                request.getWorkspace(), request.getPull().getSubscription(), subscribed -> {
                    SubscriptionGrants.require(call.caller(), Action.CONSUME, subscribed.spec());
                    return replica.run(broker ->
                                    broker.dispatchers().pull(subscribed, request, call.abandoned(), forwarded))
                            .onSuccess(
                                    deliveries -> call.abandoned().onSuccess(gone -> release(subscribed, deliveries)))
                            .compose(deliveries -> call.reauthorize().get().map(now -> {
                                // The token may have lost the grant during the wait.
                                SubscriptionGrants.require(now, Action.CONSUME, subscribed.spec());
                                return deliveries;
                            }));
                });
    }

    Future<SettleResponse> settle(Call call, SettleRequest request) {
        Reserved.requireOpenTo(call.caller(), request.getSubscription());
        return catalog.withSubscription(request.getWorkspace(), request.getSubscription(), subscribed -> {
            SubscriptionGrants.require(call.caller(), Action.CONSUME, subscribed.spec());
            return replica.run(broker -> broker.dispatchers()
                    .settle(subscribed, request, call.caller().replica()));
        });
    }

    /** Should this fail, the ack timeout does the same later. */
    private void release(AnySubscription subscribed, Deliveries deliveries) {
        if (deliveries.getDeliveriesCount() == 0) {
            return;
        }
        SettleRequest.Builder request = SettleRequest.newBuilder()
                .setWorkspace(subscribed.subscription().workspace())
                .setSubscription(subscribed.subscription().name());
        for (Delivery delivery : deliveries.getDeliveriesList()) {
            Settlement.Builder settlement = request.addSettlementsBuilder()
                    .setTicket(delivery.getTicket())
                    .setVerdict(Verdict.RELEASE);
            delivery.getRangesList()
                    .forEach(range -> settlement
                            .addRangesBuilder()
                            .setStart(range.getStart())
                            .setEnd(range.getEnd()));
        }
        replica.run(broker -> broker.dispatchers().settle(subscribed, request.build(), false));
    }
}
