package io.cellbus.routing.rpc;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Statement;
import io.cellbus.routing.topology.Cut;
import io.cellbus.routing.topology.Route;
import io.cellbus.routing.topology.Topologies;
import io.cellbus.routing.topology.Topology;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One change to the bindings of an exchange, made on the given version of the topology. Its thread may wait. */
record BindingChange(Topology topology, long version, Resource<Exchange> exchange, Inboxes inboxes) {
    private static final int MAX_BINDINGS = 100_000;
    private static final int MAX_BYTES = 32 * Limits.MIB;

    void requireRoomFor(StoredRoute route, Optional<Route> replaced) {
        long bytes = topology.live().bytes()
                + route.getSerializedSize()
                - replaced.map(Route::bytes).orElse(0);
        if ((replaced.isEmpty() && topology.live().routes() >= MAX_BINDINGS) || bytes > MAX_BYTES) {
            throw Reason.TOO_LARGE.because("A workspace has " + MAX_BINDINGS + " bindings at most, of "
                    + MAX_BYTES / Limits.MIB + " MiB in all. Delete some.");
        }
        // Saving a paused binding again is what ends such a wait.
        boolean resaved = replaced.filter(old -> old.binding().toByteString().equals(route.getBinding()))
                .isPresent();
        Topology.Size retired = topology.retired();
        if (!resaved && (retired.routes() >= MAX_BINDINGS || retired.bytes() >= MAX_BYTES)) {
            throw Reason.OVERLOADED.because(
                    "Too many earlier versions of bindings are kept for messages that have yet to"
                            + " be delivered. Try again when the workspace's exchanges have no lag.");
        }
    }

    void requireNoCycleThrough(long target, Caller caller) {
        for (Topology.Feeder feeder : topology.feedersOf(exchange.id(), exchange.name())) {
            if (feeder.id() == target) {
                String rest = Stream.iterate(feeder, Objects::nonNull, Topology.Feeder::next)
                        .map(each -> caller.maySee(each.name()) ? each.name() : "?")
                        .collect(Collectors.joining(" -> "));
                throw Reason.INVALID_ARGUMENT.because("The binding would make a cycle: " + exchange.name() + " -> "
                        + Texts.cut(rest, Limits.ERROR_CHARS) + ".");
            }
        }
    }

    /**
     * What to save with the binding. The inboxes' ends are read now, so all that they acknowledged before the call
     * keeps the bindings that it had.
     */
    Function<Resource<Binding>, List<Statement>> to(StoredRoute route) {
        List<Cut> cuts = await(Futures.all(topology.feedersOf(exchange.id(), exchange.name()).stream()
                .map(feeder -> inboxes.endOf(exchange.workspace(), feeder.name())
                        .map(end -> new Cut(feeder.id(), version + 1, end.incarnation(), end.offset())))
                .toList()));
        return binding ->
                List.of(Topologies.change(exchange.parent(), version, exchange.id(), binding.id(), route, cuts));
    }
}
