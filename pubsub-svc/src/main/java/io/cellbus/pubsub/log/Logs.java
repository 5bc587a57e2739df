package io.cellbus.pubsub.log;

import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Peer;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Every partition of the cell, as one replica sees it. Appending and waiting go to the partition's owner; reading
 * needs only the shared storage. For the session's context only.
 */
public final class Logs {
    private static final long EXPIRY_INTERVAL_MILLIS = 10_000;

    private final Vertx vertx;
    private final InstantSource clock;
    private final Session session;
    private final LogTables tables;
    private final Leases<PartitionLog> leases;
    private final Appender appender;
    private final StoredLog stored;
    private final Map<FetchRequest, Future<Void>> remoteWaits = new HashMap<>();
    private final IdWindow.Memory idMemory =
            new IdWindow.Memory(Runtime.getRuntime().maxMemory() / 4);

    public Logs(Session session, StoredLog stored, ObjectStore store, InstantSource clock, MeterRegistry metrics) {
        this.vertx = session.context().owner();
        this.clock = clock;
        this.session = session;
        this.stored = stored;
        this.tables = new LogTables(session);
        this.leases = new Leases<>(session);
        this.appender =
                new Appender(session, tables, new Uploader(session.context(), tables, store, clock), leases, metrics);
        session.every(EXPIRY_INTERVAL_MILLIS, () -> leases.allOwned().forEach(log -> log.expire(clock.millis())));
    }

    public static LeaseKey key(Resource<Topic> topic, int partition) {
        return new LeaseKey(topic.id(), partition);
    }

    public static List<LeaseKey> keys(Resource<Topic> topic) {
        return IntStream.range(0, topic.spec().getPartitions())
                .mapToObj(partition -> key(topic, partition))
                .toList();
    }

    /** Stores the batches together. Appends to one partition take effect in the order of the calls. */
    public Future<AppendResult> append(
            Resource<Topic> topic, int partition, List<CheckedBatch> batches, long oldestPending, boolean forwarded) {
        return leases.route(
                key(topic, partition),
                () -> recover(topic, partition),
                log -> log.append(batches, oldestPending, dedupMillis(topic), clock.millis()),
                owner -> forwarded
                        ? Leases.notOwner()
                        : owner.append(topic.workspace(), forwarding(topic, partition, batches, oldestPending)));
    }

    private static BatchAppend.Builder forwarding(
            Resource<Topic> topic, int partition, List<CheckedBatch> batches, long oldestPending) {
        BatchAppend.Builder append = BatchAppend.newBuilder()
                .setTopic(topic.name())
                .setPartition(partition)
                .setPartitionCount(topic.spec().getPartitions())
                .setOldestPendingSequence(oldestPending)
                .setBatch(batches.getFirst().batch().bytes().toByteString());
        batches.stream()
                .skip(1)
                .forEach(more -> append.addMoreBatches(more.batch().bytes().toByteString()));
        return append;
    }

    /** Succeeds when the partition holds the offset, or the wait is over. */
    public Future<Void> await(Resource<Topic> topic, int partition, long offset, long waitMillis, boolean forwarded) {
        return leases.route(
                key(topic, partition),
                () -> recover(topic, partition),
                log -> awaitHere(log, offset, clock.millis() + waitMillis),
                owner -> forwarded ? Leases.notOwner() : awaitAt(owner, topic, partition, offset, waitMillis));
    }

    /** All who wait for the same thing share one call, so a later one may be woken before its time is up. */
    private Future<Void> awaitAt(Peer owner, Resource<Topic> topic, int partition, long offset, long waitMillis) {
        FetchRequest request = FetchRequest.newBuilder()
                .setWorkspace(topic.workspace())
                .setTopic(topic.name())
                .setPartition(partition)
                .setOffset(offset)
                .setWait(Durations.ofMillis(waitMillis))
                .build();
        Future<Void> shared = remoteWaits.get(request);
        if (shared == null) {
            shared = owner.call(TopicRpcs.FETCH, request).mapEmpty();
            remoteWaits.put(request, shared);
            shared.onComplete(done -> remoteWaits.remove(request));
        }
        return shared;
    }

    private Future<Void> awaitHere(PartitionLog log, long offset, long untilMillis) {
        long now = clock.millis();
        if (log.endForReader(now) > offset || untilMillis <= now) {
            return Future.succeededFuture();
        }
        Promise<Void> woken = Promise.promise();
        long timer = vertx.setTimer(untilMillis - now, over -> woken.tryComplete());
        log.await(offset, woken);
        return woken.future().onComplete(done -> vertx.cancelTimer(timer));
    }

    private Future<PartitionLog> recover(Resource<Topic> topic, int partition) {
        IdWindow ids = new IdWindow(idMemory, dedupMillis(topic));
        return new PartitionRecovery(session, key(topic, partition), ids, clock.millis())
                .run()
                .map(recovered -> new PartitionLog(recovered, topic.workspace(), appender, stored));
    }

    private static long dedupMillis(Resource<Topic> topic) {
        return Durations.millis(topic.spec().getDedupWindow());
    }

    /** Each end covers every publish acknowledged before the call, wherever the partition is owned. */
    public Future<List<Long>> endOffsets(List<LeaseKey> partitions) {
        long now = clock.millis();
        List<Long> ends = new ArrayList<>(partitions.size());
        List<LeaseKey> others = new ArrayList<>();
        for (LeaseKey partition : partitions) {
            PartitionLog log = leases.owned(partition);
            ends.add(log == null ? -1 : log.endForReader(now));
            if (log == null) {
                others.add(partition);
            }
        }
        if (others.isEmpty()) {
            return Future.succeededFuture(ends);
        }
        return tables.endOffsets(others).map(found -> {
            Iterator<Long> next = found.iterator();
            ends.replaceAll(end -> end < 0 ? next.next() : end);
            return ends;
        });
    }

    public StoredLog stored() {
        return stored;
    }

    /** Whether the messages before the offset are still those that a reader saw, who last read in that epoch. */
    public Future<Boolean> continues(LeaseKey partition, long epoch, long offset) {
        PartitionLog log = leases.owned(partition);
        return log != null && log.epoch() == epoch
                ? Future.succeededFuture(true)
                : epochEnds(partition.resource()).map(ends -> offset <= ends.getOrDefault(epoch, -1L));
    }

    public Future<Map<Long, Long>> epochEnds(long topic) {
        return tables.epochEnds(topic);
    }
}
