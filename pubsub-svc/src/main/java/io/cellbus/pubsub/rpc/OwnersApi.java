package io.cellbus.pubsub.rpc;

import com.google.protobuf.BoolValue;
import com.google.protobuf.Empty;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.OwnerRpcs;
import io.cellbus.api.v1.OwnerRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.BiFunction;

/** What other replicas ask of the partitions that this one owns. */
@Singleton
final class OwnersApi implements Api {
    private final Catalog catalog;
    private final Replica<Broker> replica;

    OwnersApi(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(OwnerRpcs.SEAL_PARTITION, this::seal),
                Endpoint.unary(OwnerRpcs.AWAIT_OFFSET, this::await),
                Endpoint.unary(OwnerRpcs.HAS_STORED, this::hasStored));
    }

    private Future<Empty> seal(Call call, OwnerRequest request) {
        return serve(call, request, (logs, topic) -> logs.seal(topic, request.getPartition(), true))
                .map(Empty.getDefaultInstance());
    }

    private Future<Empty> await(Call call, OwnerRequest request) {
        return serve(call, request, (logs, topic) -> logs.awaitForPeer(topic, request))
                .map(Empty.getDefaultInstance());
    }

    private Future<BoolValue> hasStored(Call call, OwnerRequest request) {
        Producer worker = new Producer(request.getProducerId(), request.getProducerEpoch(), request.getSequence());
        return serve(call, request, (logs, topic) -> logs.hasStored(topic, request.getPartition(), worker, true))
                .map(BoolValue::of);
    }

    private <R> Future<R> serve(Call call, OwnerRequest request, BiFunction<Logs, Resource<Topic>, Future<R>> work) {
        if (!call.caller().replica()) {
            throw Reason.PERMISSION_DENIED.because("Only the cell's own replicas make this call.");
        }
        return catalog.withTopic(request.getWorkspace(), request.getTopic(), request.getPartitionCount(), topic -> {
            if (topic.id() != request.getIncarnation()) {
                throw Leases.deleted();
            }
            return replica.run(broker -> work.apply(broker.logs(), topic));
        });
    }
}
