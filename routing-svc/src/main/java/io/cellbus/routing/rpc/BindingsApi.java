package io.cellbus.routing.rpc;

import static io.cellbus.platform.Futures.await;

import com.google.protobuf.Empty;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.RoutingRpcs;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.BindingPage;
import io.cellbus.api.v1.BindingStatus;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Page;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.routing.catalog.Kinds;
import io.cellbus.routing.catalog.RoutingCatalog;
import io.cellbus.routing.catalog.RoutingSpecs;
import io.cellbus.routing.expressions.ConditionCompiler;
import io.cellbus.routing.matching.Authority;
import io.cellbus.routing.router.Routers;
import io.cellbus.routing.topology.Route;
import io.cellbus.routing.topology.Topology;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Bindings as resources. Permissions are those on a binding's exchange. */
@Singleton
final class BindingsApi implements Api {
    private final RoutingCatalog catalog;
    private final Inboxes inboxes;
    private final ConditionCompiler compiler;
    private final Principals principals;
    private final Replica<Routers> replica;

    BindingsApi(
            RoutingCatalog catalog,
            Inboxes inboxes,
            ConditionCompiler compiler,
            Principals principals,
            Replica<Routers> replica) {
        this.catalog = catalog;
        this.inboxes = inboxes;
        this.compiler = compiler;
        this.principals = principals;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(RoutingRpcs.PUT_BINDING, this::put),
                Endpoint.unary(RoutingRpcs.GET_BINDING, this::get),
                Endpoint.unary(RoutingRpcs.LIST_BINDINGS, this::list),
                Endpoint.unary(RoutingRpcs.DELETE_BINDING, this::delete));
    }

    private Future<Binding> put(Call call, Binding request) {
        RoutingSpecs.requireNames(request);
        Caller caller = call.caller();
        caller.require(Action.MANAGE, request.getExchange());
        caller.require(Action.CONSUME, request.getExchange());
        caller.require(Action.PUBLISH, RoutingSpecs.targetOf(request));
        return replica.runBlocking(routers -> {
            long workspace = await(catalog.workspace(request.getWorkspace())).id();
            StoredRoute.Builder route = StoredRoute.newBuilder().setPrincipal(caller.principal());
            if (!request.getFilter().isBlank()) {
                route.setFilter(
                        await(compiler.compile("filter", request.getFilter())).toByteString());
            }
            if (request.hasTopic()) {
                await(inboxes.endOfTopic(request.getWorkspace(), request.getTopic()));
            }
            Resource<Binding> saved = routers.topologies().edit(workspace, (topology, version) -> {
                Resource<Exchange> exchange = exchange(request.getWorkspace(), request.getExchange());
                return save(request, route, new BindingChange(topology, version, exchange, inboxes), caller);
            });
            return withStatus(saved, false);
        });
    }

    private Resource<Binding> save(Binding request, StoredRoute.Builder route, BindingChange change, Caller caller) {
        Resource<Exchange> exchange = change.exchange();
        Binding spec = RoutingSpecs.complete(request, exchange.spec().getType());
        route.setBinding(spec.toByteString()).setExchangeType(exchange.spec().getTypeValue());
        if (spec.hasToExchange()) {
            route.setToExchange(
                    exchange(spec.getWorkspace(), spec.getToExchange()).id());
            change.requireNoCycleThrough(route.getToExchange(), caller);
        }
        Optional<Resource<Binding>> known =
                await(catalog.store().find(Kinds.BINDING, spec.getWorkspace(), spec.getName()));
        Optional<Route> replaced = known.flatMap(binding -> change.topology().liveRouteOf(binding.id()));
        if (replaced.filter(old -> old.binding().equals(spec) && old.principal().equals(caller.principal()))
                .isPresent()) {
            Kinds.BINDING.requireEtag(known.orElseThrow(), request.getEtag());
            return known.orElseThrow();
        }
        change.requireRoomFor(route.build(), replaced);
        return await(catalog.store()
                .put(
                        Kinds.BINDING,
                        spec.getWorkspace(),
                        spec.getName(),
                        request.getEtag(),
                        current -> {
                            current.ifPresent(found -> requireSameExchange(found.spec(), spec, caller));
                            return new Draft<>(spec, exchange.id());
                        },
                        change.to(route.build())));
    }

    private static void requireSameExchange(Binding current, Binding wanted, Caller caller) {
        caller.require(Action.MANAGE, current.getExchange());
        if (!current.getExchange().equals(wanted.getExchange())) {
            throw Reason.IMMUTABLE_FIELD.because("The binding belongs to the exchange \"" + current.getExchange()
                    + "\", which cannot change. Use another name, or delete it first.");
        }
    }

    private Resource<Exchange> exchange(String workspace, String name) {
        return await(catalog.store().find(Kinds.EXCHANGE, workspace, name))
                .orElseThrow(() -> Kinds.EXCHANGE.notFound(name));
    }

    private Future<Binding> get(Call call, GetRequest request) {
        return replica.runBlocking(routers -> {
            Resource<Binding> binding = await(catalog.get(Kinds.BINDING, request.getWorkspace(), request.getName()));
            call.caller().requireSight(binding.spec().getExchange());
            return describe(request.getWorkspace(), List.of(binding), routers).getFirst();
        });
    }

    private Future<BindingPage> list(Call call, ListRequest request) {
        return replica.runBlocking(routers -> {
            Page<Binding> page = await(catalog.page(
                    Kinds.BINDING,
                    request,
                    binding -> call.caller().maySee(binding.spec().getExchange())));
            return BindingPage.newBuilder()
                    .addAllBindings(describe(request.getWorkspace(), page.resources(), routers))
                    .setNextPageToken(page.nextToken())
                    .build();
        });
    }

    private List<Binding> describe(String workspace, List<Resource<Binding>> bindings, Routers routers) {
        Topology topology =
                routers.topologies().current(await(catalog.workspace(workspace)).id());
        Authority authority = Authority.of(principals, workspace, () -> topology);
        return bindings.stream()
                .map(binding -> withStatus(
                        binding,
                        topology.liveRouteOf(binding.id())
                                .filter(route -> authority.of(route) != Authority.Standing.OPEN)
                                .isPresent()))
                .toList();
    }

    private static Binding withStatus(Resource<Binding> binding, boolean paused) {
        return binding.spec().toBuilder()
                .setEtag(binding.etag())
                .setStatus(BindingStatus.newBuilder()
                        .setCreateTime(binding.createTime())
                        .setState(paused ? BindingStatus.State.PAUSED : BindingStatus.State.ACTIVE)
                        .setLastError(paused ? Authority.WHY_PAUSED : ""))
                .build();
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        return replica.runBlocking(routers -> {
            long workspace = await(catalog.workspace(request.getWorkspace())).id();
            return routers.topologies().edit(workspace, (topology, version) -> {
                Resource<Binding> binding =
                        await(catalog.get(Kinds.BINDING, request.getWorkspace(), request.getName()));
                call.caller().require(Action.MANAGE, binding.spec().getExchange());
                Resource<Exchange> exchange =
                        exchange(binding.workspace(), binding.spec().getExchange());
                BindingChange change = new BindingChange(topology, version, exchange, inboxes);
                await(catalog.store()
                        .deleteWith(
                                Kinds.BINDING,
                                binding.workspace(),
                                binding.name(),
                                request.getEtag(),
                                change.to(StoredRoute.getDefaultInstance())));
                return Empty.getDefaultInstance();
            });
        });
    }
}
