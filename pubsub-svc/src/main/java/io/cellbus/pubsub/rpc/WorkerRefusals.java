package io.cellbus.pubsub.rpc;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.log.Violations;
import io.cellbus.pubsub.schema.Contracts;
import io.vertx.core.Future;
import java.util.Objects;
import java.util.Set;

/**
 * Makes the refusal of a worker's batch one that it can act on for good: it names every message at fault, and no
 * earlier attempt stored the batch, as one may have before the topic's rules changed.
 */
record WorkerRefusals(Contracts contracts, Replica<Broker> replica) {
    private static final Set<Reason> LASTING = Set.of(
            Reason.SCHEMA_VIOLATION,
            Reason.INVALID_ARGUMENT,
            Reason.TOO_LARGE,
            Reason.PARTITIONS_CHANGED,
            Reason.QUOTA_EXCEEDED);

    /** Succeeds if the batch is stored after all. */
    Future<AppendResult> review(Resource<Topic> topic, int partition, Batch batch, Throwable failure) {
        if (!(failure instanceof CellbusException refusal)
                || !LASTING.contains(refusal.reason())
                || partition < 0
                || partition >= topic.spec().getPartitions()) {
            return Future.failedFuture(failure);
        }
        return replica.run(broker -> broker.logs().hasStored(topic, partition, batch.producer(), false))
                .compose(stored -> stored
                        ? Future.succeededFuture(AppendResult.getDefaultInstance())
                        : Future.failedFuture(refusal));
    }

    /** For a batch that was refused before its schema was checked. It always fails. */
    <T> Future<T> withSchemaFaults(Resource<Topic> topic, Batch batch, CellbusException refusal) {
        if (!Contracts.binds(topic) || !Violations.areNamedBy(refusal)) {
            return Future.failedFuture(refusal);
        }
        return contracts
                .apply(topic, contract -> contract.stamp(CheckedBatch.trust(batch)))
                .transform(checked -> Future.failedFuture(
                        checked.cause() instanceof CellbusException more && Violations.areNamedBy(more)
                                ? Violations.both(refusal, more)
                                : Objects.requireNonNullElse(checked.cause(), refusal)));
    }
}
