package io.cellbus.pubsub.rpc;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.MessageRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.CancelScheduledResponse;
import io.cellbus.api.v1.ListScheduledRequest;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.api.v1.ScheduledPage;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Page;
import io.cellbus.platform.resource.Pager;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.schedule.MessageQuery;
import io.cellbus.pubsub.schedule.PendingMessages;
import io.cellbus.pubsub.wire.MessagesJson;
import io.cellbus.pubsub.wire.PlainMessages;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** A message's status, and the list and the cancelling of scheduled messages. */
@Singleton
final class MessagesApi implements Api {
    private final Catalog catalog;
    private final Replica<Broker> replica;

    MessagesApi(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(MessageRpcs.GET_MESSAGE_STATUS, this::status),
                Endpoint.unary(
                                MessageRpcs.LIST_SCHEDULED,
                                (call, request) -> list(call, request).map(MessagesApi::plain))
                        .overRest(
                                (call, request) -> list(call, request.message()).map(MessagesJson::of)),
                Endpoint.unary(MessageRpcs.CANCEL_SCHEDULED, this::cancel));
    }

    private Future<PendingMessages.Page> list(Call call, ListScheduledRequest request) {
        call.caller().require(Action.CONSUME, request.getTopic());
        int size = Pager.sizeOf(request.getPageSize());
        return catalog.get(Catalog.TOPIC, request.getWorkspace(), request.getTopic())
                .compose(topic ->
                        replica.run(broker -> broker.messages().pending().list(topic, size, request.getPageToken())));
    }

    private static ScheduledPage plain(PendingMessages.Page page) {
        return ScheduledPage.newBuilder()
                .addAllMessages(PlainMessages.of(page.deliveries()))
                .setNextPageToken(page.nextToken())
                .build();
    }

    private Future<CancelScheduledResponse> cancel(Call call, CancelScheduledRequest request) {
        String name = request.getTopic();
        call.caller().requireSight(name);
        Grants grants = call.caller().grants();
        // PUBLISH alone must not undo what others have published.
        if (!grants.allow(Action.MANAGE, name)
                && !(grants.allow(Action.PUBLISH, name) && grants.allow(Action.CONSUME, name))) {
            throw Reason.PERMISSION_DENIED.because(
                    "Cancelling needs MANAGE on the topic, or both PUBLISH and CONSUME.");
        }
        if (ExchangeTopics.isInbox(name)) {
            throw Reason.INVALID_ARGUMENT.because(
                    "An exchange routes a scheduled message at once. Cancel it in each topic that it went to.");
        }
        MessageQuery query = MessageQuery.of(request);
        return catalog.get(Catalog.TOPIC, request.getWorkspace(), name)
                .compose(topic -> replica.run(broker -> broker.messages()
                        .locate(topic, query)
                        .compose(place -> broker.messages()
                                .pending()
                                .cancel(Logs.key(topic, place.getPartition()), place.getOffset())
                                .map(CancelScheduledResponse.newBuilder()
                                        .setPartition(place.getPartition())
                                        .setOffset(place.getOffset())
                                        .build()))));
    }

    private Future<MessageStatus> status(Call call, MessageStatusRequest request) {
        call.caller().requireSight(request.getTopic());
        MessageQuery query = MessageQuery.of(request);
        return catalog.get(Catalog.TOPIC, request.getWorkspace(), request.getTopic())
                .compose(topic -> subscriptionsOf(topic, request, call.caller())
                        .compose(page -> replica.run(broker -> broker.messages()
                                .describe(topic, query)
                                .compose(message -> Futures.all(page.resources().stream()
                                                .map(subscription -> broker.dispatchers()
                                                        .standing(
                                                                PatternSubscription.isPattern(subscription
                                                                                .spec()
                                                                                .getTopic())
                                                                        ? new PatternSubscription(subscription)
                                                                        : new Subscribed(subscription, topic),
                                                                topic.name(),
                                                                message,
                                                                call.caller().replica()))
                                                .toList())
                                        .map(standings -> message.toBuilder()
                                                .addAllSubscriptions(standings)
                                                .setNextPageToken(page.nextToken())
                                                .build())))));
    }

    private Future<Page<Subscription>> subscriptionsOf(
            Resource<Topic> topic, MessageStatusRequest request, Caller caller) {
        String only = request.getSubscription();
        Pager<Subscription> pager = new Pager<>(
                Catalog.SUBSCRIPTION,
                (after, limit) -> replica.run(
                        broker -> broker.dispatchers().branchTable().subscriptionsOn(topic.id(), only, after, limit)),
                found -> SubscriptionGrants.maySee(caller, found.spec()));
        if (only.isEmpty()) {
            return pager.page(request.getPageSize(), request.getPageToken());
        }
        Names.requirePossible(Catalog.SUBSCRIPTION.name(), only);
        return pager.page(1, "").map(page -> {
            if (page.resources().isEmpty()) {
                throw Reason.NOT_FOUND.because("The topic has no subscription of that name.");
            }
            return page;
        });
    }
}
