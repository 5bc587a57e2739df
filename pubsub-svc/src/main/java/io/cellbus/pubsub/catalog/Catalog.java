package io.cellbus.pubsub.catalog;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Token;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Names;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.LookupCache;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.ResourceCatalog;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;

/** This service's resources, with the lookups of the message path cached. Thread-safe. */
@Singleton
public final class Catalog extends ResourceCatalog {
    public static final String SCHEMA = "pubsub";

    public static final Kind<Token> TOKEN = new Kind<>("token", Token.getDefaultInstance());
    public static final Kind<Schema> SCHEMA_KIND = new Kind<>("schema", Schema.getDefaultInstance());
    public static final Kind<Topic> TOPIC = new Kind<>("topic", Topic.getDefaultInstance());
    public static final Kind<Subscription> SUBSCRIPTION = new Kind<>("subscription", Subscription.getDefaultInstance());

    private record Name(String workspace, String name) {}

    private final LookupCache<String, Resource<Workspace>> workspaces = newCache();
    private final LookupCache<Name, Resource<Topic>> topics = newCache();
    private final LookupCache<Name, AnySubscription> subscriptions = newCache();

    Catalog(Vertx vertx, Mutiny.SessionFactory sessions) {
        super(vertx, sessions, SCHEMA, PubSubResource.class, PubSubResource::new);
    }

    @Override
    public Future<Resource<Workspace>> workspace(String name) {
        return store().find(WORKSPACE, CELL, name).map(found -> found.orElseThrow(() -> WORKSPACE.notFound(name)));
    }

    public Future<Resource<Workspace>> cachedWorkspace(String name) {
        return workspaces.get(name, () -> workspace(name));
    }

    /** A resource goes with its workspace in one transaction, so finding it proves both. */
    @Override
    public <T extends Message> Future<Resource<T>> get(Kind<T> kind, String workspace, String name) {
        Names.requirePossible(WORKSPACE.name(), workspace);
        return store().find(kind, workspace, name)
                .compose(found -> found.isPresent()
                        ? Future.succeededFuture(found.get())
                        : workspace(workspace).compose(exists -> Future.failedFuture(notFound(kind, name))));
    }

    private static CellbusException notFound(Kind<?> kind, String name) {
        return kind.equals(TOPIC) && ExchangeTopics.isInbox(name)
                ? Reason.NOT_FOUND.because("There is no exchange \"" + ExchangeTopics.exchangeOf(name) + "\".")
                : kind.notFound(name);
    }

    public Future<AnySubscription> getSubscribed(String workspace, String name) {
        return get(SUBSCRIPTION, workspace, name).compose(this::withItsTopic);
    }

    public Future<AnySubscription> withItsTopic(Resource<Subscription> subscription) {
        if (PatternSubscription.isPattern(subscription.spec().getTopic())) {
            return Future.succeededFuture(new PatternSubscription(subscription));
        }
        return withTopic(
                subscription.workspace(),
                subscription.spec().getTopic(),
                topic -> topic.id() == subscription.parent()
                        ? Future.succeededFuture(new Subscribed(subscription, topic))
                        : Future.failedFuture(Leases.deleted()));
    }

    public Future<Resource<Topic>> topic(String workspace, String name) {
        return topics.get(new Name(workspace, name), () -> get(TOPIC, workspace, name));
    }

    public <R> Future<R> withTopic(String workspace, String name, Function<Resource<Topic>, Future<R>> work) {
        return onCurrent(() -> topic(workspace, name), work);
    }

    /** For a caller that has heard of this many partitions, perhaps before this replica. The topic may have fewer. */
    public <R> Future<R> withTopic(
            String workspace, String name, int partitions, Function<Resource<Topic>, Future<R>> work) {
        return withTopic(
                workspace,
                name,
                topic -> topic.spec().getPartitions() >= partitions
                        ? work.apply(topic)
                        : current(topic).compose(work));
    }

    /** The same incarnation, straight from the database. */
    public Future<Resource<Topic>> current(Resource<Topic> known) {
        return get(TOPIC, known.workspace(), known.name()).map(found -> {
            if (found.id() != known.id()) {
                throw Leases.deleted();
            }
            if (found.version() != known.version()) {
                forget();
            }
            return found;
        });
    }

    public <R> Future<R> withSubscription(String workspace, String name, Function<AnySubscription, Future<R>> work) {
        return onCurrent(
                () -> subscriptions.get(new Name(workspace, name), () -> getSubscribed(workspace, name)), work);
    }

    /** If the work finds its resource deleted, another of that name may have been made since it was cached. */
    private <T, R> Future<R> onCurrent(Supplier<Future<T>> lookup, Function<T, Future<R>> work) {
        return lookup.get()
                .compose(cached -> Futures.attempt(() -> work.apply(cached)).recover(failure -> {
                    if (!isStale(failure)) {
                        return Future.failedFuture(failure);
                    }
                    forget();
                    return lookup.get().compose(work);
                }));
    }

    private static boolean isStale(Throwable failure) {
        return failure instanceof CellbusException known
                && known.reason() == Reason.NOT_FOUND
                && known.stored() == Stored.NO;
    }

    /** The topic, made if it is missing. It is for messages that were set aside, so they do not expire. */
    public Future<Resource<Topic>> ensureTopic(String workspace, String name) {
        return ensureTopic(Topic.newBuilder()
                .setWorkspace(workspace)
                .setName(name)
                .setRetention(Durations.ofMillis(0))
                .build());
    }

    /** A topic that exists keeps its settings, and costs one read. */
    public Future<Resource<Topic>> ensureTopic(Topic requested) {
        Topic spec = TopicSpecs.complete(requested);
        Names.requirePossible(WORKSPACE.name(), spec.getWorkspace());
        return store().find(TOPIC, spec.getWorkspace(), spec.getName())
                .compose(found -> found.map(Future::succeededFuture).orElseGet(() -> createTopic(spec)));
    }

    private Future<Resource<Topic>> createTopic(Topic spec) {
        return workspace(spec.getWorkspace())
                .compose(parent -> store().put(
                                TOPIC,
                                parent.name(),
                                spec.getName(),
                                "",
                                current ->
                                        new Draft<>(current.map(Resource::spec).orElse(spec), parent.id())));
    }
}
