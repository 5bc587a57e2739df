package io.cellbus.routing.matching;

import com.google.common.collect.Sets;
import io.cellbus.api.Reason;
import io.cellbus.expr.Faults;
import io.cellbus.platform.relay.Copies;
import io.cellbus.platform.relay.RowList;
import io.cellbus.routing.topology.Route;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns walks into a relay's copies, holding or refusing those that only a route without authority leads to. */
public final class Sorting {
    private static final String WHY_CLOSED = Reason.PERMISSION_DENIED
            + ": Whoever saved the binding has lost a grant that it needs, and the binding has been removed since.";

    private final long exchange;
    private final Authority authority;
    private final Copies copies;
    private final Set<Route> met = Sets.newIdentityHashSet();
    private final Map<Route, Authority.Standing> hindered = new HashMap<>();

    public Sorting(long exchange, Authority authority, Copies copies) {
        this.exchange = exchange;
        this.authority = authority;
        this.copies = copies;
    }

    /** Adds the walk's copies, and returns the rows, counted from its first, that have any. */
    public BitSet add(Walk walk, int firstRow, Faults faults) {
        List<Route> unchecked = new ArrayList<>();
        Map<String, BitSet> reached = walk.from(
                exchange,
                route -> {
                    if (met.add(route)) {
                        unchecked.add(route);
                    }
                    return true;
                },
                faults);
        for (Route route : unchecked) {
            Authority.Standing standing = authority.of(route);
            if (standing != Authority.Standing.OPEN) {
                hindered.put(route, standing);
            }
        }
        BitSet routed = new BitSet();
        reached.forEach((topic, rows) -> {
            RowList list = copies.to(topic);
            for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
                list.add(firstRow + row);
            }
            routed.or(rows);
        });
        if (!hindered.isEmpty()) {
            markObstacles(walk, firstRow, reached);
        }
        return routed;
    }

    private void markObstacles(Walk walk, int firstRow, Map<String, BitSet> reached) {
        Map<String, BitSet> open = walk.from(exchange, route -> !hindered.containsKey(route), new Faults());
        Map<String, BitSet> notClosed =
                walk.from(exchange, route -> hindered.get(route) != Authority.Standing.CLOSED, new Faults());
        reached.forEach((topic, rows) -> {
            rows.andNot(open.getOrDefault(topic, new BitSet()));
            BitSet paused = notClosed.getOrDefault(topic, new BitSet());
            rows.stream().forEach(row -> {
                if (paused.get(row)) {
                    copies.hold(topic, firstRow + row, "A binding is paused. " + Authority.WHY_PAUSED);
                } else {
                    copies.refuse(topic, firstRow + row, WHY_CLOSED);
                }
            });
        });
    }
}
