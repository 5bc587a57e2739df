package io.cellbus.routing.matching;

import com.google.common.base.Suppliers;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.v1.Action;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.Principals;
import io.cellbus.routing.catalog.RoutingSpecs;
import io.cellbus.routing.topology.Route;
import io.cellbus.routing.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Says whether routes may still act for those who saved them. It asks about each once, so it is for one task. */
public final class Authority {
    /** In order of severity. */
    public enum Standing {
        OPEN,
        /** Its copies wait until its binding is saved again. */
        PAUSED,
        /** Its binding is gone, or leads elsewhere, so its copies are dead letters. */
        CLOSED
    }

    public static final String WHY_PAUSED = "Whoever saved the binding has lost CONSUME on its exchange or PUBLISH on"
            + " its target. Save it again with a token that has both.";

    private final Function<Principal, Optional<Grants>> lookup;
    private final Supplier<Topology> current;
    private final Map<Principal, Optional<Grants>> grants = new HashMap<>();

    /** Both may wait. */
    public Authority(Function<Principal, Optional<Grants>> lookup, Supplier<Topology> current) {
        this.lookup = lookup;
        this.current = Suppliers.memoize(current::get);
    }

    public static Authority of(Principals principals, String workspace, Supplier<Topology> current) {
        return new Authority(principal -> Futures.await(principals.grants(workspace, principal)), current);
    }

    public Standing of(Route route) {
        if (isAllowed(route)) {
            return Standing.OPEN;
        }
        return current.get()
                .successorOf(route)
                .map(live -> isAllowed(live) ? Standing.OPEN : Standing.PAUSED)
                .orElse(Standing.CLOSED);
    }

    private boolean isAllowed(Route route) {
        return grants.computeIfAbsent(route.principal(), lookup)
                .filter(held -> held.allow(Action.CONSUME, route.binding().getExchange())
                        && held.allow(Action.PUBLISH, RoutingSpecs.targetOf(route.binding())))
                .isPresent();
    }
}
