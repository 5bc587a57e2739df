package io.cellbus.pubsub.log;

import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;

/** Tells a worker that reads all of a topic's partitions how far they reach. For the session's context only. */
public final class TopicReach {
    private TopicReach() {}

    public static Future<TopicEnds> of(Logs logs, Resource<Topic> topic, EndsRequest request) {
        TopicEnds.Builder reach =
                TopicEnds.newBuilder().setIncarnation(topic.id()).setTimeMillis(logs.nowMillis());
        return logs.extent(topic).compose(extent -> {
            reach.addAllEnds(extent.ends());
            extent.cuts().forEach(cut -> reach.addGrowthsBuilder().addAllOffsets(cut.offsets()));
            return request.hasFromMillis()
                    ? starts(logs.stored(), extent, request.getFromMillis())
                            .map(starts -> reach.addAllStarts(starts).build())
                    : Future.succeededFuture(reach.build());
        });
    }

    private static Future<List<Long>> starts(StoredLog log, Extent extent, long fromMillis) {
        List<LeaseKey> partitions = Logs.keys(extent.topic());
        return log.startOffsets(partitions)
                .compose(oldest -> (fromMillis <= 0
                                ? Future.succeededFuture(oldest)
                                : log.offsetsAt(partitions, fromMillis))
                        .map(found -> IntStream.range(0, partitions.size())
                                .mapToObj(partition -> Math.min(
                                        Math.max(oldest.get(partition), found.get(partition)),
                                        extent.ends().get(partition)))
                                .toList()));
    }
}
