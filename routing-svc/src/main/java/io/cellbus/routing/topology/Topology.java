package io.cellbus.routing.topology;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Exchange;
import io.cellbus.platform.relay.Records;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A workspace's routes, in every version that a message may still need. Thread-safe; it does no I/O. */
public final class Topology {
    /** Stands for whichever version is the newest. */
    public static final long LATEST = Route.NEVER - 1;

    /** A stored route; {@code removed} is null while it is in force. */
    public record Entry(long added, @Nullable Long removed, long binding, long exchange, StoredRoute route) {}

    /** An exchange whose messages reach another, by way of {@code next}. */
    public record Feeder(long id, String name, @Nullable Feeder next) {}

    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<Long, Route> byAdded = new HashMap<>();
    private final SetMultimap<Long, Route> byExchange = LinkedHashMultimap.create();
    private final Map<Long, RouteIndex> indexes = new HashMap<>();
    private final Map<Long, Route> liveByBinding = new HashMap<>();
    private final SetMultimap<Long, Route> liveByTarget = HashMultimap.create();
    private final Queue<Route> retired = new PriorityQueue<>(Comparator.comparingLong(route -> route.removed));
    private volatile long version;
    private long liveBytes;
    private long keptBytes;

    public long version() {
        return version;
    }

    /**
     * Moves on to a version, given the routes that were added or removed since this one. If that is older than
     * {@code pruned}, some are no longer stored, and all that are must be given.
     */
    public void update(long latest, long pruned, List<Entry> entries) {
        locked(lock.writeLock(), () -> {
            if (latest >= version) {
                if (pruned > version) {
                    Set<Long> stored = entries.stream().map(Entry::added).collect(Collectors.toSet());
                    List.copyOf(byAdded.values()).stream()
                            .filter(route -> !stored.contains(route.added))
                            .forEach(route -> retire(route, pruned));
                }
                entries.forEach(this::take);
                while (!retired.isEmpty() && retired.peek().removed <= pruned) {
                    forget(retired.remove());
                }
                version = latest;
            }
            return this;
        });
    }

    private void take(Entry entry) {
        Route route = byAdded.get(entry.added());
        if (route == null) {
            route = new Route(entry.added(), entry.binding(), entry.exchange(), entry.route());
            byAdded.put(route.added, route);
            byExchange.put(route.exchange, route);
            Exchange.Type type = route.exchangeType();
            indexes.computeIfAbsent(route.exchange, first -> RouteIndex.of(type))
                    .add(route);
            liveBytes += route.bytes();
            keptBytes += route.bytes();
            if (entry.removed() == null) {
                liveByBinding.put(route.bindingId, route);
                liveByTarget.put(route.toExchange(), route);
            }
        }
        if (entry.removed() != null) {
            retire(route, entry.removed());
        }
    }

    private void retire(Route route, long removed) {
        if (route.removed == Route.NEVER) {
            route.removed = removed;
            retired.add(route);
            liveBytes -= route.bytes();
            liveByBinding.remove(route.bindingId, route);
            liveByTarget.remove(route.toExchange(), route);
        }
    }

    private void forget(Route route) {
        byAdded.remove(route.added);
        keptBytes -= route.bytes();
        byExchange.remove(route.exchange, route);
        Objects.requireNonNull(indexes.get(route.exchange)).remove(route);
        if (!byExchange.containsKey(route.exchange)) {
            indexes.remove(route.exchange);
        }
    }

    /** Is told each route that a row's subject or headers match, perhaps twice. It must not wait. */
    public interface Matches {
        void accept(Route route, int row);
    }

    /** Matches the given rows, counted from {@code firstRow}, against the exchange's routes of one version. */
    public void match(long exchange, long inVersion, Records input, int firstRow, BitSet rows, Matches matches) {
        locked(lock.readLock(), () -> {
            RouteIndex index = indexes.get(exchange);
            for (int next = rows.nextSetBit(0); index != null && next >= 0; next = rows.nextSetBit(next + 1)) {
                int row = next;
                index.match(input.at(firstRow + row), route -> {
                    if (route.isIn(inVersion)) {
                        matches.accept(route, row);
                    }
                });
            }
            return this;
        });
    }

    public Optional<Route> liveRouteOf(long binding) {
        return locked(lock.readLock(), () -> Optional.ofNullable(liveByBinding.get(binding)));
    }

    /** The route's binding as it is now, if it still leads to the same place. */
    public Optional<Route> successorOf(Route route) {
        return liveRouteOf(route.bindingId)
                .filter(live -> live.toExchange() == route.toExchange()
                        && live.binding().getTopic().equals(route.binding().getTopic()));
    }

    public List<Route> liveRoutesFrom(long exchange) {
        return locked(
                lock.readLock(),
                () -> byExchange.get(exchange).stream()
                        .filter(route -> route.isIn(LATEST))
                        .toList());
    }

    /** The exchange itself, then each one whose messages can reach it now. */
    public List<Feeder> feedersOf(long exchange, String name) {
        return locked(lock.readLock(), () -> {
            List<Feeder> feeders = new ArrayList<>(List.of(new Feeder(exchange, name, null)));
            Set<Long> seen = new HashSet<>(Set.of(exchange));
            for (int i = 0; i < feeders.size(); i++) {
                for (Route route : liveByTarget.get(feeders.get(i).id())) {
                    if (seen.add(route.exchange)) {
                        feeders.add(new Feeder(route.exchange, route.binding().getExchange(), feeders.get(i)));
                    }
                }
            }
            return feeders;
        });
    }

    /** How many routes, and their stored bytes. */
    public record Size(int routes, long bytes) {}

    /** Of the routes that are in force. */
    public Size live() {
        return locked(lock.readLock(), () -> new Size(liveByBinding.size(), liveBytes));
    }

    /** Of those that are removed, and kept for earlier messages. */
    public Size retired() {
        return locked(lock.readLock(), () -> new Size(retired.size(), keptBytes - liveBytes));
    }

    private static <T> T locked(Lock held, Supplier<T> work) {
        held.lock();
        try {
            return work.get();
        } finally {
            held.unlock();
        }
    }
}
