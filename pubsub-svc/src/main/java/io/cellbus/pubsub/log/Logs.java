package io.cellbus.pubsub.log;

import com.google.common.collect.Lists;
import com.google.protobuf.BoolValue;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.OwnerRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.CloseTopicRequest;
import io.cellbus.api.v1.CloseTopicResponse;
import io.cellbus.api.v1.OwnerRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Peer;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Catalog;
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
import java.util.function.Function;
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
    private final Catalog catalog;
    private final LogTables tables;
    private final CutTable cuts;
    private final Growths growths;
    private final Leases<PartitionLog> leases;
    private final Appender appender;
    private final StoredLog stored;
    private final Map<OwnerRequest, Future<Void>> remoteWaits = new HashMap<>();
    private final IdWindow.Memory idMemory =
            new IdWindow.Memory(Runtime.getRuntime().maxMemory() / 4);

    public Logs(
            Session session,
            Catalog catalog,
            StoredLog stored,
            ObjectStore store,
            InstantSource clock,
            MeterRegistry metrics) {
        this.vertx = session.context().owner();
        this.clock = clock;
        this.session = session;
        this.stored = stored;
        this.catalog = catalog;
        this.cuts = new CutTable(session);
        this.tables = new LogTables(session);
        this.leases = new Leases<>(session);
        this.appender =
                new Appender(session, tables, new Uploader(session.context(), tables, store, clock), leases, metrics);
        this.growths =
                new Growths(session, leases, idMemory, clock, (topic, partition) -> seal(topic, partition, false));
        session.every(EXPIRY_INTERVAL_MILLIS, () -> {
            List<PartitionLog> owned = leases.allOwned();
            owned.forEach(log -> log.expire(clock.millis()));
            growths.expire(owned);
        });
    }

    public static LeaseKey key(Resource<Topic> topic, int partition) {
        return new LeaseKey(topic.id(), partition);
    }

    public static List<LeaseKey> keys(Resource<Topic> topic) {
        return IntStream.range(0, topic.spec().getPartitions())
                .mapToObj(partition -> key(topic, partition))
                .toList();
    }

    /** Appends to one partition take effect in the order of the calls. */
    public Future<AppendResult> append(Resource<Topic> topic, Append sent, boolean forwarded) {
        // A message is routed at once, and waits for its time in the targets.
        Append append = ExchangeTopics.isInbox(topic.name()) ? sent.unscheduled() : sent;
        return atOwner(
                topic,
                append.partition(),
                forwarded,
                log -> topic.spec().getEarlierPartitionsCount() == 0
                        ? log.append(append, EarlierIds.NONE, dedupMillis(topic), clock.millis())
                        : growths.open(topic)
                                .compose(earlier -> log.append(append, earlier, dedupMillis(topic), clock.millis())),
                owner -> owner.append(topic.workspace(), append.toProto(topic.name())));
    }

    /** Whether a worker's batch is durable. If not, no attempt under a lower epoch will make it so. */
    public Future<Boolean> hasStored(Resource<Topic> topic, int partition, Producer worker, boolean forwarded) {
        return atOwner(
                topic,
                partition,
                forwarded,
                log -> log.hasStored(worker, tables),
                owner -> owner.call(
                                OwnerRpcs.HAS_STORED,
                                requestFor(topic, partition)
                                        .setProducerId(worker.id())
                                        .setProducerEpoch(worker.epoch())
                                        .setSequence(worker.sequence())
                                        .build())
                        .map(BoolValue::getValue));
    }

    /** Closes or opens a topic of one partition. */
    public Future<CloseTopicResponse> setClosed(Resource<Topic> topic, CloseTopicRequest request, boolean forwarded) {
        return atOwner(
                topic,
                0,
                forwarded,
                log -> log.setClosed(request.getClosed(), tables)
                        .map(end -> CloseTopicResponse.newBuilder()
                                .setEndOffset(end)
                                .build()),
                owner -> owner.call(TopicRpcs.CLOSE_TOPIC, request));
    }

    /** Ends a partition's appends under the topic's earlier numbers of partitions. */
    public Future<Void> seal(Resource<Topic> topic, int partition, boolean forwarded) {
        return atOwner(
                topic,
                partition,
                forwarded,
                log -> log.seal(topic.spec(), cuts),
                owner -> owner.call(
                                OwnerRpcs.SEAL_PARTITION,
                                requestFor(topic, partition).build())
                        .mapEmpty());
    }

    /** Succeeds when the partition holds the offset, the topic has outgrown this version, or the wait is over. */
    public Future<Void> await(Resource<Topic> topic, int partition, long offset, long waitMillis) {
        return atOwner(
                topic,
                partition,
                false,
                log -> awaitHere(log, topic.spec().getPartitions(), offset, waitMillis),
                owner -> awaitAt(
                        owner,
                        requestFor(topic, partition)
                                .setOffset(offset)
                                .setWait(Durations.ofMillis(waitMillis))
                                .build()));
    }

    /** Another replica's {@link #await}. */
    public Future<Void> awaitForPeer(Resource<Topic> topic, OwnerRequest request) {
        return atOwner(
                topic,
                request.getPartition(),
                true,
                log -> awaitHere(
                        log, request.getPartitionCount(), request.getOffset(), Durations.millis(request.getWait())),
                owner -> Leases.notOwner());
    }

    private <R> Future<R> atOwner(
            Resource<Topic> topic,
            int partition,
            boolean forwarded,
            Function<PartitionLog, Future<R>> local,
            Function<Peer, Future<R>> remote) {
        return leases.route(
                key(topic, partition),
                () -> recover(topic, partition),
                local,
                forwarded ? owner -> Leases.notOwner() : remote);
    }

    private static OwnerRequest.Builder requestFor(Resource<Topic> topic, int partition) {
        return OwnerRequest.newBuilder()
                .setWorkspace(topic.workspace())
                .setTopic(topic.name())
                .setIncarnation(topic.id())
                .setPartition(partition)
                .setPartitionCount(topic.spec().getPartitions());
    }

    /** All who wait for the same thing share one call, so a later one may be woken before its time is up. */
    private Future<Void> awaitAt(Peer owner, OwnerRequest request) {
        Future<Void> shared = remoteWaits.get(request);
        if (shared == null) {
            shared = owner.call(OwnerRpcs.AWAIT_OFFSET, request).mapEmpty();
            remoteWaits.put(request, shared);
            shared.onComplete(done -> remoteWaits.remove(request));
        }
        return shared;
    }

    private Future<Void> awaitHere(PartitionLog log, int knownPartitions, long offset, long waitMillis) {
        if (log.sealedFor() > knownPartitions) {
            return log.sealed();
        }
        if (log.endForReader(clock.millis()) > offset || waitMillis <= 0) {
            return Future.succeededFuture();
        }
        Promise<Void> woken = Promise.promise();
        long timer = vertx.setTimer(waitMillis, over -> woken.tryComplete());
        log.await(offset, woken);
        return woken.future().onComplete(done -> vertx.cancelTimer(timer));
    }

    private Future<PartitionLog> recover(Resource<Topic> topic, int partition) {
        IdWindow ids = new IdWindow(idMemory, dedupMillis(topic));
        return PartitionRecovery.takeOver(session, key(topic, partition), ids, clock.millis())
                .map(recovered -> new PartitionLog(recovered, topic.workspace(), appender, stored));
    }

    private static long dedupMillis(Resource<Topic> topic) {
        return Durations.millis(topic.spec().getDedupWindow());
    }

    /** Each end covers every publish acknowledged before the call, wherever the partition is owned. */
    public Future<List<Long>> endOffsets(List<LeaseKey> partitions) {
        return reach(partitions, others -> tables.endOffsets(others).map(ends -> new CutTable.Ends(ends, 0)))
                .map(CutTable.Ends::offsets);
    }

    /** The ends as in {@link #endOffsets}, with the topic's cuts. It finds any growth that the ends reach past. */
    public Future<Extent> extent(Resource<Topic> topic) {
        return growths.cuts(topic)
                .compose(found -> reach(
                                keys(topic), others -> cuts.ends(topic.id(), Lists.transform(others, LeaseKey::part)))
                        .compose(ends -> ends.sealedFor() > topic.spec().getPartitions()
                                ? grown(topic).compose(this::extent)
                                : Future.succeededFuture(new Extent(topic, ends.offsets(), found))));
    }

    /** The version of the topic that has made this one's number of partitions out of date. */
    Future<Resource<Topic>> grown(Resource<Topic> topic) {
        return catalog.current(topic)
                .compose(
                        current -> current.spec().getPartitions() > topic.spec().getPartitions()
                                ? Future.succeededFuture(current)
                                : Leases.notOwner());
    }

    /** From memory for the partitions that are owned here. */
    private Future<CutTable.Ends> reach(
            List<LeaseKey> partitions, Function<List<LeaseKey>, Future<CutTable.Ends>> query) {
        long now = clock.millis();
        List<Long> ends = new ArrayList<>(partitions.size());
        List<LeaseKey> others = new ArrayList<>();
        int sealedFor = 0;
        for (LeaseKey partition : partitions) {
            PartitionLog log = leases.owned(partition);
            ends.add(log == null ? -1 : log.endForReader(now));
            if (log == null) {
                others.add(partition);
            } else {
                sealedFor = Math.max(sealedFor, log.sealedFor());
            }
        }
        CutTable.Ends here = new CutTable.Ends(ends, sealedFor);
        if (others.isEmpty()) {
            return Future.succeededFuture(here);
        }
        return query.apply(others).map(found -> {
            Iterator<Long> next = found.offsets().iterator();
            ends.replaceAll(end -> end < 0 ? next.next() : end);
            return new CutTable.Ends(ends, Math.max(here.sealedFor(), found.sealedFor()));
        });
    }

    long nowMillis() {
        return clock.millis();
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
