package io.cellbus.pubsub.rpc;

import com.google.protobuf.Empty;
import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.HoldNames;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.SubscriptionPage;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.AnySubscription;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.Reserved;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.dead.RedriveFilter;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** Subscriptions as resources. */
@Singleton
final class SubscriptionsApi implements Api {
    private final Catalog catalog;
    private final Replica<Broker> replica;
    private final SubscriptionStarts starts;
    private final Filters filters;

    SubscriptionsApi(Catalog catalog, Replica<Broker> replica, SubscriptionStarts starts, Filters filters) {
        this.starts = starts;
        this.filters = filters;
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(SubscriptionRpcs.PUT_SUBSCRIPTION, this::put),
                Endpoint.unary(SubscriptionRpcs.GET_SUBSCRIPTION, this::get),
                Endpoint.unary(SubscriptionRpcs.LIST_SUBSCRIPTIONS, this::list),
                Endpoint.unary(SubscriptionRpcs.DELETE_SUBSCRIPTION, this::delete),
                Endpoint.unary(SubscriptionRpcs.SEEK, this::seek),
                Endpoint.unary(SubscriptionRpcs.REDRIVE, this::redrive));
    }

    private Future<Subscription> put(Call call, Subscription request) {
        Reserved.requireNameOpenTo(call.caller(), Catalog.SUBSCRIPTION, request.getName());
        Subscription spec = SubscriptionSpecs.complete(request);
        Names.requirePossible(Catalog.WORKSPACE.name(), spec.getWorkspace());
        if (!spec.getDeadLetterTopic().isEmpty()) {
            Names.requirePossible("dead-letter topic", spec.getDeadLetterTopic());
        }
        SubscriptionGrants.require(call.caller(), Action.MANAGE, spec);
        if (ExchangeTopics.isInbox(spec.getTopic()) && !ExchangeTopics.isRouter(spec.getName())) {
            throw Reason.INVALID_ARGUMENT.because(
                    "An exchange's inbox takes no subscriptions. Bind a topic to the exchange, and subscribe to that.");
        }
        // What is skipped tells what messages hold.
        if (SubscriptionSpecs.isSelective(spec) && !SubscriptionGrants.allow(call.caller(), Action.CONSUME, spec)) {
            throw Reason.PERMISSION_DENIED.because("subjects and filter need CONSUME on the subscription's topic.");
        }
        return requireDeadLetterRights(call.caller(), spec)
                .compose(allowed -> filters.compiled(spec))
                .compose(compiled -> starts.place(spec).compose(placement -> save(call.caller(), compiled, placement)))
                .compose(saved -> Failures.afterSaving(ensureDeadLetterTopic(spec)
                        .compose(exists -> catalog.withItsTopic(saved))
                        .compose(subscribed -> describe(subscribed, call))));
    }

    /** No message dies in a router or a hold, which only seek. Each topic of a pattern gets its own with its first dead letter. */
    private Future<?> ensureDeadLetterTopic(Subscription spec) {
        return ExchangeTopics.isRouter(spec.getName())
                        || HoldNames.isHold(spec.getName())
                        || spec.getDeadLetterTopic().isEmpty()
                ? Future.succeededFuture()
                : catalog.ensureTopic(spec.getWorkspace(), spec.getDeadLetterTopic());
    }

    /** Naming a dead-letter topic moves messages between topics, which takes the grants to do so by hand. */
    private Future<?> requireDeadLetterRights(Caller caller, Subscription spec) {
        if (!SubscriptionSpecs.namesDeadLetterTopic(spec)) {
            return Future.succeededFuture();
        }
        String target = spec.getDeadLetterTopic();
        if (!SubscriptionGrants.allow(caller, Action.CONSUME, spec)
                || !caller.grants().allow(Action.PUBLISH, target)) {
            throw Reason.PERMISSION_DENIED.because(
                    "Naming a deadLetterTopic needs PUBLISH on it, and CONSUME on the subscription's topic.");
        }
        return catalog.store().find(Catalog.TOPIC, spec.getWorkspace(), target).map(existing -> {
            if (existing.isEmpty()) {
                caller.require(Action.MANAGE, target);
            } else if (existing.get().spec().getCompacted()) {
                throw Reason.INVALID_ARGUMENT.because(
                        "deadLetterTopic cannot be a compacted topic, which keeps only one message of each key.");
            }
            return existing;
        });
    }

    private Future<Resource<Subscription>> save(
            Caller caller, Subscription spec, SubscriptionStarts.Placement placement) {
        return catalog.store()
                .put(
                        Catalog.SUBSCRIPTION,
                        spec.getWorkspace(),
                        spec.getName(),
                        spec.getEtag(),
                        current -> {
                            current.ifPresent(existing -> {
                                SubscriptionGrants.require(caller, Action.MANAGE, existing.spec());
                                SubscriptionSpecs.requireChangeable(existing.spec(), spec);
                            });
                            return new Draft<>(spec, placement.parent(), placement.state(), null);
                        },
                        placement.alongside());
    }

    private Future<Subscription> get(Call call, GetRequest request) {
        return catalog.getSubscribed(request.getWorkspace(), request.getName()).compose(subscribed -> {
            SubscriptionGrants.requireSight(call.caller(), subscribed.spec());
            return describe(subscribed, call);
        });
    }

    private Future<SubscriptionPage> list(Call call, ListRequest request) {
        return catalog.page(
                        Catalog.SUBSCRIPTION, request, found -> SubscriptionGrants.maySee(call.caller(), found.spec()))
                .compose(page -> Futures.all(page.resources().stream()
                                .map(subscription -> describeListed(subscription, call))
                                .toList())
                        .map(subscriptions -> SubscriptionPage.newBuilder()
                                .addAllSubscriptions(subscriptions)
                                .setNextPageToken(page.nextToken())
                                .build()));
    }

    /** One subscription that has just gone, or whose owner has, does not fail the list. */
    private Future<Subscription> describeListed(Resource<Subscription> subscription, Call call) {
        return catalog.withItsTopic(subscription)
                .compose(subscribed -> describe(subscribed, call))
                .recover(failure -> failure instanceof CellbusException known
                        ? Future.succeededFuture(withStatus(
                                subscription,
                                SubscriptionStatus.newBuilder()
                                        .setLastError("The status is not known. " + known.getMessage())
                                        .build()))
                        : Future.failedFuture(failure));
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        Reserved.requireOpenTo(call.caller(), request.getName());
        return catalog.delete(
                Catalog.SUBSCRIPTION,
                request,
                found -> SubscriptionGrants.require(call.caller(), Action.MANAGE, found.spec()));
    }

    private Future<Subscription> seek(Call call, SeekRequest request) {
        Reserved.requireOpenTo(call.caller(), request.getSubscription());
        return catalog.withSubscription(request.getWorkspace(), request.getSubscription(), subscribed -> {
            SubscriptionGrants.require(call.caller(), Action.MANAGE, subscribed.spec());
            if (subscribed instanceof Subscribed single) {
                TopicSpecs.requirePartition(topicOf(single, request.getTopic()), request.getPartition());
            }
            return replica.run(broker -> broker.dispatchers()
                            .seek(subscribed, request, call.caller().replica()))
                    .map(status -> withStatus(subscribed.subscription(), status));
        });
    }

    private Future<RedriveResponse> redrive(Call call, RedriveRequest request) {
        Reserved.requireOpenTo(call.caller(), request.getSubscription());
        if (request.getOffset() < 0) {
            throw Reason.INVALID_ARGUMENT.because("An offset cannot be negative.");
        }
        return catalog.withSubscription(request.getWorkspace(), request.getSubscription(), subscribed -> {
            SubscriptionGrants.require(call.caller(), Action.MANAGE, subscribed.spec());
            RedriveFilter filter = new RedriveFilter(request);
            if (filter.looksInside()) {
                SubscriptionGrants.require(call.caller(), Action.CONSUME, subscribed.spec());
            }
            if (subscribed instanceof Subscribed single) {
                filter.requirePlaceIn(topicOf(single, request.getTopic()));
            }
            return replica.run(broker -> broker.dispatchers()
                    .redrive(subscribed, request, call.caller().replica()));
        });
    }

    /** A request need not name the topic of a subscription that has only one. */
    private static Topic topicOf(Subscribed subscribed, String named) {
        if (!named.isEmpty() && !named.equals(subscribed.topic().name())) {
            throw SubscriptionSpecs.doesNotRead(named);
        }
        return subscribed.topic().spec();
    }

    private Future<Subscription> describe(AnySubscription subscribed, Call call) {
        return replica.run(broker ->
                        broker.dispatchers().status(subscribed, call.caller().replica()))
                .map(status -> withStatus(subscribed.subscription(), status));
    }

    private static Subscription withStatus(Resource<Subscription> subscription, SubscriptionStatus status) {
        return subscription.spec().toBuilder()
                .clearFilterTree()
                .setEtag(subscription.etag())
                .setStatus(status)
                .build();
    }
}
