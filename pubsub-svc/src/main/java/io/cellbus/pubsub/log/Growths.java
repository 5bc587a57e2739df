package io.cellbus.pubsub.log;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a replica knows of the topics that have gained partitions. Whoever first needs a growth's cuts has the owners
 * seal the old partitions, so a crash at any step only leaves the rest to the next caller. For the session's context
 * only.
 */
final class Growths {
    /** So that a topic of many partitions does not take all of the session's connections. */
    private static final int PARTITIONS_AT_ONCE = 4;

    private static final class Grown {
        final PerGrowth<CutTable.Found> cuts = new PerGrowth<>(0, Future.succeededFuture());
        final PerGrowth<EarlierIds> ids = new PerGrowth<>(0, Future.succeededFuture(EarlierIds.NONE));
        /** The windows that were read for partitions which this replica does not own. */
        final List<IdWindow> copies = new ArrayList<>();

        void dropCopies() {
            copies.forEach(IdWindow::clear);
            copies.clear();
        }
    }

    private final Session session;
    private final CutTable table;
    private final Leases<PartitionLog> leases;
    private final IdWindow.Memory idMemory;
    private final InstantSource clock;
    private final BiFunction<Resource<Topic>, Integer, Future<Void>> sealAtOwner;
    private final Map<Long, Grown> byTopic = new HashMap<>();

    Growths(
            Session session,
            Leases<PartitionLog> leases,
            IdWindow.Memory idMemory,
            InstantSource clock,
            BiFunction<Resource<Topic>, Integer, Future<Void>> sealAtOwner) {
        this.session = session;
        this.table = new CutTable(session);
        this.leases = leases;
        this.idMemory = idMemory;
        this.clock = clock;
        this.sealAtOwner = sealAtOwner;
    }

    /** Those of this version of the topic, oldest first. */
    Future<List<Cut>> cuts(Resource<Topic> topic) {
        int growths = topic.spec().getEarlierPartitionsCount();
        return growths == 0
                ? Future.succeededFuture(List.of())
                : sealed(topic).map(found -> found.cuts().subList(0, growths));
    }

    /** Succeeds once appends under the topic's number of partitions may be stored. */
    Future<EarlierIds> open(Resource<Topic> topic) {
        Grown grown = grown(topic);
        // One load at a time, as each replaces the copies of the one before.
        return grown.ids.ensure(
                topic.spec().getPartitions(),
                () -> grown.ids
                        .outcome()
                        .transform(before -> sealed(topic))
                        .compose(found -> loadIds(topic, found, grown))
                        .recover(failure ->
                                Future.failedFuture(Failures.explain(failure).withStored(Stored.NO))));
    }

    private Grown grown(Resource<Topic> topic) {
        return byTopic.computeIfAbsent(topic.id(), id -> new Grown());
    }

    private Future<CutTable.Found> sealed(Resource<Topic> topic) {
        return grown(topic)
                .cuts
                .ensure(
                        topic.spec().getPartitions(),
                        () -> table.read(topic)
                                .compose(found -> found.unsealed().isEmpty()
                                        ? Future.succeededFuture(found)
                                        : seal(topic, found)));
    }

    private Future<CutTable.Found> seal(Resource<Topic> topic, CutTable.Found partial) {
        return inLots(partial.unsealed(), partition -> sealAtOwner.apply(topic, partition))
                .compose(done -> table.read(topic))
                .compose(found -> found.unsealed().isEmpty()
                        ? Future.succeededFuture(found)
                        : Future.failedFuture(Leases.deleted()));
    }

    private Future<EarlierIds> loadIds(Resource<Topic> topic, CutTable.Found found, Grown grown) {
        grown.dropCopies();
        long windowMillis = Durations.millis(topic.spec().getDedupWindow());
        if (found.lastMillis() + windowMillis <= clock.millis()) {
            return Future.succeededFuture(EarlierIds.NONE);
        }
        List<Long> ends = found.cuts().getLast().offsets();
        List<IdWindow> windows = new ArrayList<>();
        return inLots(IntStream.range(0, ends.size()).boxed().toList(), partition -> {
                    LeaseKey key = Logs.key(topic, partition);
                    PartitionLog owned = leases.owned(key);
                    if (owned != null) {
                        windows.add(owned.ids());
                        return Future.succeededFuture();
                    }
                    IdWindow copy = new IdWindow(idMemory, windowMillis);
                    windows.add(copy);
                    grown.copies.add(copy);
                    return PartitionRecovery.copyIds(session, key, copy, ends.get(partition), clock.millis());
                })
                .map(done -> new EarlierIds(found.cuts(), windows, found.lastMillis()))
                .recover(failure -> {
                    grown.dropCopies();
                    // Without the memory for them, only messages that have ids need wait.
                    return CellbusException.is(failure, Reason.OVERLOADED)
                            ? Future.succeededFuture(new EarlierIds(found.cuts(), List.of(), found.lastMillis()))
                            : Future.failedFuture(failure);
                });
    }

    private static Future<Void> inLots(List<Integer> partitions, Function<Integer, Future<Void>> work) {
        Future<Void> done = Future.succeededFuture();
        for (List<Integer> lot : Lists.partition(partitions, PARTITIONS_AT_ONCE)) {
            done = done.compose(before -> Future.join(lot.stream()
                            .map(partition -> Futures.attempt(() -> work.apply(partition)))
                            .toList())
                    .mapEmpty());
        }
        return done;
    }

    /** Frees ids that have left the window, and all of a topic that has no partition here. */
    void expire(List<PartitionLog> owned) {
        if (byTopic.isEmpty()) {
            return;
        }
        Set<Long> inUse = owned.stream().map(log -> log.key().resource()).collect(Collectors.toSet());
        byTopic.entrySet().removeIf(entry -> {
            Grown grown = entry.getValue();
            grown.copies.forEach(copy -> copy.expire(clock.millis()));
            boolean unused =
                    !inUse.contains(entry.getKey()) && grown.ids.outcome().isComplete();
            if (unused) {
                grown.dropCopies();
            }
            return unused;
        });
    }
}
