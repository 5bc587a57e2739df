package io.cellbus.routing.rpc;

import static io.cellbus.platform.Futures.await;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.RoutingRpcs;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.stored.RelayState;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.ExchangePage;
import io.cellbus.api.v1.ExplainRequest;
import io.cellbus.api.v1.Explanation;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.relay.Relays;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Page;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.routing.catalog.Kinds;
import io.cellbus.routing.catalog.RoutingCatalog;
import io.cellbus.routing.catalog.RoutingSpecs;
import io.cellbus.routing.matching.Authority;
import io.cellbus.routing.matching.Explainer;
import io.cellbus.routing.router.Routers;
import io.cellbus.routing.topology.Topologies;
import io.cellbus.routing.topology.Topology;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** Exchanges as resources, and what they would do with a message. */
@Singleton
final class ExchangesApi implements Api {
    private static final Duration DRAIN_TIME = Duration.ofSeconds(10);
    private static final Duration DRAIN_POLL = Duration.ofMillis(20);

    private final RoutingCatalog catalog;
    private final Inboxes inboxes;
    private final Principals principals;
    private final Replica<Routers> replica;

    ExchangesApi(RoutingCatalog catalog, Inboxes inboxes, Principals principals, Replica<Routers> replica) {
        this.catalog = catalog;
        this.inboxes = inboxes;
        this.principals = principals;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(RoutingRpcs.PUT_EXCHANGE, this::put),
                Endpoint.unary(RoutingRpcs.GET_EXCHANGE, this::get),
                Endpoint.unary(RoutingRpcs.LIST_EXCHANGES, this::list),
                Endpoint.unary(RoutingRpcs.DELETE_EXCHANGE, this::delete),
                Endpoint.unary(RoutingRpcs.EXPLAIN, this::explain));
    }

    private Future<Exchange> put(Call call, Exchange request) {
        Exchange spec = RoutingSpecs.complete(request);
        call.caller().require(Action.MANAGE, spec.getName());
        return replica.runBlocking(routers -> {
            long workspace = await(catalog.workspace(spec.getWorkspace())).id();
            Resource<Exchange> exchange = await(catalog.store()
                    .put(Kinds.EXCHANGE, spec.getWorkspace(), spec.getName(), spec.getEtag(), current -> {
                        current.ifPresent(found -> requireSameType(found.spec(), spec));
                        return new Draft<>(spec, workspace);
                    }));
            return await(Failures.afterSaving(provide(exchange, routers.relays())
                    .compose(ready -> statuses(call, routers).describe(exchange))));
        });
    }

    private static void requireSameType(Exchange current, Exchange wanted) {
        if (current.getType() != wanted.getType()) {
            throw Reason.IMMUTABLE_FIELD.because(
                    "The exchange is of type " + current.getType() + ", which cannot change. Make a new exchange.");
        }
    }

    private Future<?> provide(Resource<Exchange> exchange, Relays relays) {
        return Future.all(
                        relays.ensureLasting(exchange.workspace(), ExchangeTopics.unroutable(exchange.name())),
                        relays.ensureLasting(exchange.workspace(), ExchangeTopics.dead(exchange.name())))
                .compose(made -> inboxes.open(exchange))
                .compose(opened -> relays.start(exchange));
    }

    private Future<Exchange> get(Call call, GetRequest request) {
        call.caller().requireSight(request.getName());
        return replica.runBlocking(
                routers -> await(catalog.get(Kinds.EXCHANGE, request.getWorkspace(), request.getName())
                        .compose(statuses(call, routers)::describe)));
    }

    private Future<ExchangePage> list(Call call, ListRequest request) {
        return replica.runBlocking(routers -> {
            Page<Exchange> page = await(
                    catalog.page(Kinds.EXCHANGE, request, found -> call.caller().maySee(found.name())));
            return ExchangePage.newBuilder()
                    .addAllExchanges(await(Futures.all(page.resources().stream()
                            .map(statuses(call, routers)::describe)
                            .toList())))
                    .setNextPageToken(page.nextToken())
                    .build();
        });
    }

    private ExchangeStatuses statuses(Call call, Routers routers) {
        return new ExchangeStatuses(inboxes, routers.relays(), call.caller());
    }

    /** The inbox is closed and drained first, so no acknowledged message goes with it. */
    private Future<Empty> delete(Call call, DeleteRequest request) {
        call.caller().require(Action.MANAGE, request.getName());
        return replica.runBlocking(routers -> {
            Resource<Exchange> exchange = await(catalog.get(Kinds.EXCHANGE, request.getWorkspace(), request.getName()));
            Kinds.EXCHANGE.requireEtag(exchange, request.getEtag());
            requireUnfed(exchange, routers.topologies().current(exchange.parent()), call.caller());
            try {
                Inboxes.End end = drain(exchange, routers.relays());
                return routers.topologies().edit(exchange.parent(), (topology, version) -> {
                    requireUnfed(exchange, topology, call.caller());
                    return remove(exchange, end, version);
                });
            } catch (CellbusException e) {
                if (e.stored() == Stored.NO && stillExists(exchange)) {
                    await(Failures.afterSaving(provide(exchange, routers.relays())));
                }
                throw e;
            }
        });
    }

    private Empty remove(Resource<Exchange> exchange, Inboxes.End end, long version) {
        await(inboxes.delete(exchange, end));
        await(catalog.store()
                .deleteWith(
                        Kinds.EXCHANGE,
                        exchange.workspace(),
                        exchange.name(),
                        exchange.etag(),
                        found -> List.of(Topologies.change(
                                found.parent(), version, found.id(), 0, StoredRoute.getDefaultInstance(), List.of()))));
        return Empty.getDefaultInstance();
    }

    private boolean stillExists(Resource<Exchange> exchange) {
        return await(Failures.afterSaving(catalog.store().find(Kinds.EXCHANGE, exchange.workspace(), exchange.name())))
                .filter(found -> found.id() == exchange.id())
                .isPresent();
    }

    private static void requireUnfed(Resource<Exchange> exchange, Topology topology, Caller caller) {
        List<Topology.Feeder> feeders = topology.feedersOf(exchange.id(), exchange.name());
        if (feeders.size() > 1) {
            String feeder = feeders.get(1).name();
            throw Reason.WRONG_STATE.because(
                    (caller.maySee(feeder) ? "The exchange \"" + feeder + "\"" : "Another exchange")
                            + " has a binding to this one. Delete that binding first.");
        }
    }

    private Inboxes.End drain(Resource<Exchange> exchange, Relays relays) {
        Inboxes.End end = await(inboxes.close(exchange));
        Stopwatch waited = Stopwatch.createStarted();
        while (true) {
            RelayState state = await(relays.stateOf(exchange));
            long lag = ExchangeStatuses.lagOf(state, end);
            if (lag <= 0) {
                return end;
            }
            if (waited.elapsed().compareTo(DRAIN_TIME) > 0) {
                throw Reason.WRONG_STATE.because("The exchange has yet to deliver up to " + lag
                        + " messages. Its status shows what they wait for. Delete it once its lag is 0.");
            }
            Uninterruptibles.sleepUninterruptibly(DRAIN_POLL);
        }
    }

    private Future<Explanation> explain(Call call, ExplainRequest request) {
        call.caller().requireSight(request.getExchange());
        TopicMessage given = request.getMessage();
        boolean bare = given.getPayloadCase() == TopicMessage.PayloadCase.PAYLOAD_NOT_SET && !given.getTombstone();
        Message message =
                TopicMessages.toMessage(bare ? given.toBuilder().setText("").build() : given);
        return replica.runBlocking(routers -> {
            Resource<Exchange> exchange =
                    await(catalog.get(Kinds.EXCHANGE, request.getWorkspace(), request.getExchange()));
            Topology topology = routers.topologies().current(exchange.parent());
            Authority authority = Authority.of(principals, exchange.workspace(), () -> topology);
            return routers.relays()
                    .asStep(
                            exchange.workspace(),
                            () -> new Explainer(topology, authority, call.caller()::maySee, message)
                                    .from(exchange.id()));
        });
    }
}
