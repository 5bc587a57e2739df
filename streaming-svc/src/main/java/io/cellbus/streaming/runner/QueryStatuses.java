package io.cellbus.streaming.runner;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.api.stored.Progress;
import io.cellbus.api.stored.QueryCounts;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.QueryInput;
import io.cellbus.api.v1.QueryStatus;
import io.cellbus.api.v1.SqlFaults;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.platform.Failures;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.input.Upstream;
import io.vertx.core.Future;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Describes a query from its checkpoint and the ends of its topics, on whichever replica. */
final class QueryStatuses {
    private QueryStatuses() {}

    /** The topics are asked last, so that no end is behind the query. */
    static Future<QueryStatus.Builder> of(
            SavedQuery query,
            Checkpoint checkpoint,
            Optional<String> missingGrant,
            Upstream upstream,
            boolean withInputs) {
        // What a step has read counts once its output is stored.
        Progress progress = checkpoint.hasSettled() ? checkpoint.getSettled() : checkpoint.getProgress();
        long deadLetters = checkpoint.getOutbox().getDeadLettered();
        Resumption at = Resumption.of(query, progress, deadLetters);
        QueryStatus.Builder status = counted(at, deadLetters);
        if (at.loads()) {
            status.setCheckpointTime(
                    Timestamps.fromMillis(checkpoint.getProgress().getTimeMillis()));
        }
        setState(query, checkpoint, missingGrant, status);
        List<Future<TopicEnds>> ends = at.sources().stream()
                .map(source -> upstream.ends(EndsRequest.newBuilder()
                        .setTopic(source.start().getTopic())
                        .setFromMillis(0)))
                .toList();
        return Future.join(ends).transform(asked -> {
            addInputs(query, at, ends, status);
            return Future.succeededFuture(withInputs ? status : status.clearInputs());
        });
    }

    private static QueryStatus.Builder counted(Resumption at, long deadLetters) {
        QueryCounts counts = at.notes().getCounts();
        long refused = deadLetters - at.notes().getEarlierDeadLetters();
        QueryStatus.Builder status = QueryStatus.newBuilder()
                .setRead(counts.getRead())
                .setWritten(Math.max(0, counts.getWritten() - refused))
                .setStateBytes(at.notes().getStateBytes())
                .setFaults(SqlFaults.newBuilder()
                        .setLate(counts.getLate())
                        .setUndecodable(counts.getUndecodable())
                        .setAhead(counts.getAhead())
                        .setFailed(counts.getFailed())
                        .setRefused(counts.getRefused() + refused)
                        .setLost(at.lost()));
        timeOf(at.notes().getWatermark()).ifPresent(status::setWatermark);
        return status;
    }

    private static void setState(
            SavedQuery query, Checkpoint checkpoint, Optional<String> missingGrant, QueryStatus.Builder status) {
        boolean failed = checkpoint.getFailedVersion() == query.resource().version();
        boolean paused = query.stored().getPaused() || missingGrant.isPresent();
        status.setState(
                paused ? QueryStatus.State.PAUSED : failed ? QueryStatus.State.FAILED : QueryStatus.State.RUNNING);
        if (missingGrant.isPresent()) {
            status.setLastError("Whoever saved the query has lost " + missingGrant.get()
                    + ". Put it again with a token that has the grant.");
        } else if (!paused && (failed || checkpoint.getFailedVersion() == 0)) {
            status.setLastError(checkpoint.getLastError());
        }
        checkpoint.getOutbox().getBacklogsList().stream()
                .filter(backlog -> !backlog.getLastError().isEmpty()
                        && status.getLastError().isEmpty())
                .findFirst()
                .ifPresent(backlog -> status.setLastError(
                        "Its output waits for \"" + backlog.getTopic() + "\". " + backlog.getLastError()));
    }

    private static void addInputs(
            SavedQuery query, Resumption at, List<Future<TopicEnds>> ends, QueryStatus.Builder status) {
        Iterator<Long> watermarks = at.notes().getPartitionWatermarksList().iterator();
        for (int source = 0; source < ends.size(); source++) {
            TopicPosition position = at.sources().get(source).start();
            if (ends.get(source).failed() && status.getLastError().isEmpty()) {
                status.setLastError("The lag is not known. "
                        + Failures.explain(ends.get(source).cause()).getMessage());
            }
            TopicEnds reach = ends.get(source).succeeded()
                            && (position.getIncarnation() == 0
                                    || position.getIncarnation()
                                            == ends.get(source).result().getIncarnation())
                    ? ends.get(source).result()
                    : TopicEnds.getDefaultInstance();
            for (int i = 0; i < Math.max(position.getPartitionsCount(), reach.getEndsCount()); i++) {
                QueryInput.Builder input = status.addInputsBuilder()
                        .setStream(query.plan().getSources(source).getStream())
                        .setTopic(position.getTopic())
                        .setPartition(i);
                if (i < position.getPartitionsCount()) {
                    input.setOffset(position.getPartitions(i).getOffset())
                            .setIdle(position.getPartitions(i).getIdle());
                    timeOf(watermarks.hasNext() ? watermarks.next() : Long.MIN_VALUE)
                            .ifPresent(input::setWatermark);
                } else {
                    input.setOffset(reach.getStarts(i));
                }
                if (i < reach.getEndsCount()) {
                    input.setLag(Math.max(0, reach.getEnds(i) - Math.max(input.getOffset(), reach.getStarts(i))));
                }
                input.setIdle(input.getIdle() && input.getLag() == 0);
                status.setLag(status.getLag() + input.getLag());
            }
        }
    }

    /** Empty for no watermark, and for one that no timestamp can hold. */
    private static Optional<Timestamp> timeOf(long micros) {
        long seconds = Math.floorDiv(micros, 1_000_000);
        return Timestamps.isValid(seconds, 0) ? Optional.of(Timestamps.fromMicros(micros)) : Optional.empty();
    }
}
