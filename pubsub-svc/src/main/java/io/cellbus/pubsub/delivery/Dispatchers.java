package io.cellbus.pubsub.delivery;

import io.cellbus.api.grpc.MessageRpcs;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.DeliveryStatus;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Peer;
import io.cellbus.platform.lease.Session;
import io.cellbus.pubsub.catalog.AnySubscription;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.Copies;
import io.cellbus.pubsub.dead.DeadLetterTable;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.schedule.Schedule;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Function;

/** Every subscription of the cell: each call goes to the replica that owns it. For the session's context only. */
public final class Dispatchers {
    record Shared(
            Session session,
            Journal journal,
            Logs logs,
            Catalog catalog,
            Schedule schedule,
            DeadLetterTable letters,
            Copies copies,
            SubscriptionStatuses statuses,
            Spans.Budget spanBudget,
            JudgingRoom judgingRoom,
            InstantSource clock,
            Counter delivered,
            Counter acknowledged,
            Counter deadLettered) {}

    private final Shared shared;
    private final Leases<Dispatcher> leases;
    private final Leases<Multiplexer> patterns;

    public Dispatchers(
            Session session, Journal journal, Logs logs, Catalog catalog, InstantSource clock, MeterRegistry metrics) {
        Schedule schedule = new Schedule(session);
        DeadLetterTable letters = new DeadLetterTable(session);
        this.shared = new Shared(
                session,
                journal,
                logs,
                catalog,
                schedule,
                letters,
                new Copies(logs.stored()),
                new SubscriptionStatuses(logs.stored(), schedule, letters, clock),
                new Spans.Budget(Runtime.getRuntime().maxMemory() / 8),
                JudgingRoom.within(
                        Runtime.getRuntime().maxMemory(), Runtime.getRuntime().availableProcessors()),
                clock,
                metrics.counter("cellbus.delivered.messages"),
                metrics.counter("cellbus.acknowledged.messages"),
                metrics.counter("cellbus.dead.lettered.messages"));
        this.leases = new Leases<>(session);
        this.patterns = new Leases<>(session);
        session.onCatalogChange(() -> patterns.allOwned().forEach(Multiplexer::catalogChanged));
    }

    public BranchTable branchTable() {
        return new BranchTable(shared.session());
    }

    public Future<Deliveries> pull(
            AnySubscription subscribed, PullBatchesRequest request, Future<Void> abandoned, boolean forwarded) {
        return route(
                subscribed,
                forwarded,
                dispatcher -> dispatcher.pull(request, abandoned),
                multiplexer -> multiplexer.pull(request, abandoned),
                owner -> owner.call(SubscriptionRpcs.PULL_BATCHES, request, abandoned));
    }

    public Future<SettleResponse> settle(AnySubscription subscribed, SettleRequest request, boolean forwarded) {
        return route(
                subscribed,
                forwarded,
                dispatcher -> dispatcher.settle(request),
                multiplexer -> multiplexer.settle(request),
                owner -> owner.call(SubscriptionRpcs.SETTLE, request));
    }

    public Future<SubscriptionStatus> seek(AnySubscription subscribed, SeekRequest request, boolean forwarded) {
        return route(
                subscribed,
                forwarded,
                dispatcher -> dispatcher.seek(request),
                multiplexer -> multiplexer.seek(request),
                owner -> owner.call(SubscriptionRpcs.SEEK, request).map(Subscription::getStatus));
    }

    public Future<SubscriptionStatus> status(AnySubscription subscribed, boolean forwarded) {
        GetRequest request = GetRequest.newBuilder()
                .setWorkspace(subscribed.subscription().workspace())
                .setName(subscribed.subscription().name())
                .build();
        return route(
                subscribed,
                forwarded,
                Dispatcher::status,
                Multiplexer::status,
                owner -> owner.call(SubscriptionRpcs.GET_SUBSCRIPTION, request).map(Subscription::getStatus));
    }

    public Future<RedriveResponse> redrive(AnySubscription subscribed, RedriveRequest request, boolean forwarded) {
        return route(
                subscribed,
                forwarded,
                dispatcher -> dispatcher.redrive(request),
                multiplexer -> multiplexer.redrive(request),
                owner -> owner.call(SubscriptionRpcs.REDRIVE, request));
    }

    /** Where a message of one of its topics stands with the subscription. */
    public Future<DeliveryStatus> standing(
            AnySubscription subscribed, String topic, MessageStatus message, boolean forwarded) {
        MessageStatusRequest request = MessageStatusRequest.newBuilder()
                .setWorkspace(subscribed.subscription().workspace())
                .setTopic(topic)
                .setPartition(message.getPartition())
                .setOffset(message.getOffset())
                .setSubscription(subscribed.subscription().name())
                .build();
        return route(
                subscribed,
                forwarded,
                dispatcher -> dispatcher.standing(message),
                multiplexer -> multiplexer.standing(topic, message),
                owner -> owner.call(MessageRpcs.GET_MESSAGE_STATUS, request).map(status -> status.getSubscriptions(0)));
    }

    private Future<Dispatcher> load(Subscribed subscribed, LeaseKey key) {
        Future<Journal.History> history = shared.journal().read(key);
        Future<Map<Long, Long>> epochEnds =
                shared.logs().epochEnds(subscribed.topic().id());
        Future<Map<Integer, Long>> lastPlaces = shared.letters().lastPlaces(key.resource());
        return Future.all(history, epochEnds, lastPlaces)
                .map(read -> new Dispatcher(
                        shared,
                        subscribed,
                        history.result(),
                        epochEnds.result(),
                        new Returns(shared, subscribed, lastPlaces.result())));
    }

    private Future<Dispatcher> dispatcherOf(Subscribed branch) {
        return atOwner(branch, Future::succeededFuture, owner -> Leases.notOwner());
    }

    private <R> Future<R> route(
            AnySubscription subscription,
            boolean forwarded,
            Function<Dispatcher, Future<R>> onTopic,
            Function<Multiplexer, Future<R>> onPattern,
            Function<Peer, Future<R>> remote) {
        Function<Peer, Future<R>> forward = forwarded ? owner -> Leases.notOwner() : remote;
        return switch (subscription) {
            case Subscribed subscribed -> atOwner(subscribed, onTopic, forward);
            case PatternSubscription pattern ->
                patterns.route(
                        keyOf(pattern),
                        () -> Multiplexer.load(shared, pattern, this::dispatcherOf),
                        multiplexer -> onPattern.apply(multiplexer.use(pattern)),
                        forward);
        };
    }

    private <R> Future<R> atOwner(
            Subscribed subscribed, Function<Dispatcher, Future<R>> local, Function<Peer, Future<R>> remote) {
        LeaseKey key = keyOf(subscribed);
        return leases.route(
                key, () -> load(subscribed, key), dispatcher -> local.apply(dispatcher.use(subscribed)), remote);
    }

    private static LeaseKey keyOf(AnySubscription subscription) {
        return new LeaseKey(subscription.subscription().id(), 0);
    }
}
