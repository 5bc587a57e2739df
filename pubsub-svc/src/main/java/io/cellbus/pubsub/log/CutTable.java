package io.cellbus.pubsub.log;

import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The SQL of cuts. For the session's context only. */
record CutTable(Session session) {
    /**
     * @param cuts whole only if no partition is unsealed
     * @param lastMillis when the newest message before any of them was published
     */
    record Found(List<Cut> cuts, List<Integer> unsealed, long lastMillis) {}

    record Ends(List<Long> offsets, int sealedFor) {}

    Future<Void> seal(LeaseKey partition, Topic topic, long offset, long lastMillis) {
        Integer[] grownTo = TopicSpecs.partitionCounts(topic).stream()
                .dropWhile(count -> count <= partition.part())
                .skip(1)
                .toArray(Integer[]::new);
        return session.query(
                        "SELECT pubsub.seal($1, $2, $3, $4, $5, $6)",
                        Tuple.of(session.id(), partition.resource(), partition.part(), grownTo, offset, lastMillis))
                .compose(rows -> rows.iterator().next().getBoolean(0)
                        ? Future.succeededFuture()
                        : Future.failedFuture(Leases.deleted()));
    }

    Future<Found> read(Resource<Topic> topic) {
        return session.query("""
                        SELECT partitions, array_agg(part), array_agg(first_offset ORDER BY part), max(last_millis)
                        FROM pubsub.cut WHERE topic = $1 AND partitions <= $2 GROUP BY 1 ORDER BY 1
                        """, Tuple.of(topic.id(), topic.spec().getPartitions()))
                .map(rows -> {
                    List<Cut> cuts = new ArrayList<>();
                    Set<Integer> sealed = new HashSet<>();
                    long lastMillis = 0;
                    for (Row row : rows) {
                        List<Long> offsets = List.of(row.getArrayOfLongs(2));
                        cuts.add(new Cut(offsets.size(), offsets));
                        lastMillis = Math.max(lastMillis, row.getLong(3));
                        // A partition with the last cut has all those before it.
                        if (row.getInteger(0) == topic.spec().getPartitions()) {
                            sealed.addAll(List.of(row.getArrayOfIntegers(1)));
                        }
                    }
                    List<Integer> unsealed = IntStream.range(
                                    0, topic.spec().getEarlierPartitionsList().getLast())
                            .filter(partition -> !sealed.contains(partition))
                            .boxed()
                            .toList();
                    return new Found(List.copyOf(cuts), unsealed, lastMillis);
                });
    }

    /** The partitions' ends, and a number of partitions that none of them reaches beyond. */
    Future<Ends> ends(long topic, List<Integer> partitions) {
        return session.query(
                        "SELECT ends, sealed_for FROM pubsub.extent($1, $2)",
                        Tuple.of(topic).addArrayOfInteger(partitions.toArray(Integer[]::new)))
                .map(rows -> rows.iterator().next())
                .map(row -> new Ends(List.of(row.getArrayOfLongs(0)), row.getInteger(1)));
    }
}
