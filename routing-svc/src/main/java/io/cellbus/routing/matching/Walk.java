package io.cellbus.routing.matching;

import io.cellbus.expr.Condition;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.platform.relay.Records;
import io.cellbus.routing.topology.Route;
import io.cellbus.routing.topology.Topology;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Predicate;

/**
 * Takes a run of messages through an exchange and those that it leads to. However many paths lead somewhere, a message
 * meets each exchange and each filter once. For one thread.
 */
public final class Walk {

    private final Topology topology;
    private final long version;
    private final Records input;
    private final int firstRow;
    private final int count;
    private final MessageRows filterRows;
    private boolean loaded;
    private long matches;

    /** It takes up to {@link MessageRows#CAPACITY} rows, and overwrites {@code scratch}. */
    public Walk(Topology topology, long version, Records input, int firstRow, int count, MessageRows scratch) {
        this.topology = topology;
        this.version = version;
        this.input = input;
        this.firstRow = firstRow;
        this.count = count;
        this.filterRows = scratch;
    }

    /**
     * Returns the rows that reach each topic, counted from the first.
     *
     * @param follow asked about each route that a subject or headers match; it must not wait
     */
    public Map<String, BitSet> from(long exchange, Predicate<Route> follow, Faults faults) {
        Pass pass = new Pass();
        pass.waiting.computeIfAbsent(exchange, first -> new BitSet()).set(0, count);
        while (!pass.waiting.isEmpty()) {
            Map.Entry<Long, BitSet> next = pass.waiting.pollFirstEntry();
            BitSet seen = pass.seen.computeIfAbsent(next.getKey(), first -> new BitSet());
            next.getValue().andNot(seen);
            seen.or(next.getValue());
            pass.visit(next.getKey(), next.getValue(), follow, faults);
        }
        return pass.topics;
    }

    /** A measure of the work so far. */
    public long matches() {
        return matches;
    }

    private final class Pass {
        final Map<String, BitSet> topics = new HashMap<>();
        final SequencedMap<Long, BitSet> waiting = new LinkedHashMap<>();
        final Map<Long, BitSet> seen = new HashMap<>();

        void visit(long exchange, BitSet rows, Predicate<Route> follow, Faults faults) {
            Map<Route, BitSet> unfiltered = new LinkedHashMap<>();
            topology.match(exchange, version, input, firstRow, rows, (route, row) -> {
                matches++;
                if (follow.test(route)) {
                    (route.filter() == null ? beyond(route) : unfiltered.computeIfAbsent(route, first -> new BitSet()))
                            .set(row);
                }
            });
            unfiltered.forEach((route, candidates) -> {
                int[] selection = candidates.stream().toArray();
                int passed = select(Objects.requireNonNull(route.filter()), selection, faults);
                if (passed > 0) {
                    Arrays.stream(selection, 0, passed).forEach(beyond(route)::set);
                }
            });
        }

        private BitSet beyond(Route route) {
            return route.toExchange() == 0
                    ? topics.computeIfAbsent(route.binding().getTopic(), first -> new BitSet(count))
                    : waiting.computeIfAbsent(route.toExchange(), first -> new BitSet(count));
        }
    }

    /** Keeps in the selection the rows that pass, and returns how many. */
    int select(Condition filter, int[] selection, Faults faults) {
        if (!loaded) {
            loaded = true;
            filterRows.clear();
            for (int row = 0; row < count; row++) {
                filterRows.add(input.at(firstRow + row));
            }
        }
        return filter.select(filterRows, selection, selection.length, faults);
    }
}
