package io.cellbus.pubsub.delivery;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.Start;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Works out the offset that a seek means in each partition that it moves. */
record SeekTargets(SeekRequest request, List<LeaseKey> partitions, List<Long> starts, List<Long> ends) {

    Future<Map<Integer, Long>> resolve(Logs logs) {
        return offsets(logs)
                .map(offsets -> moved().stream()
                        .collect(Collectors.toMap(
                                partition -> partition,
                                partition -> Math.max(
                                        starts.get(partition),
                                        Math.min(offsets.get(partition), ends.get(partition))))));
    }

    private Future<List<Long>> offsets(Logs logs) {
        if (request.hasTime() && Timestamps.isValid(request.getTime())) {
            // Publish times are whole milliseconds, so the first one at or after the target is its ceiling.
            long floor = Timestamps.toMillis(request.getTime());
            return logs.stored()
                    .offsetsAt(partitions, Timestamps.fromMillis(floor).equals(request.getTime()) ? floor : floor + 1);
        }
        if (request.getTo() == Start.LATEST) {
            return Future.succeededFuture(ends);
        }
        if (!request.hasOffset() && request.getTo() != Start.EARLIEST) {
            throw Reason.INVALID_ARGUMENT.because("Give one of offset, time, and to (EARLIEST or LATEST).");
        }
        long last = moved().stream().mapToLong(ends::get).max().orElseThrow();
        if (request.getOffset() < 0 || request.getOffset() > last) {
            throw Reason.INVALID_ARGUMENT.because("offset must be from 0 to " + last + ", the end of the log.");
        }
        return Future.succeededFuture(Collections.nCopies(partitions.size(), request.getOffset()));
    }

    private List<Integer> moved() {
        return request.hasPartition()
                ? List.of(request.getPartition())
                : partitions.stream().map(LeaseKey::part).toList();
    }
}
