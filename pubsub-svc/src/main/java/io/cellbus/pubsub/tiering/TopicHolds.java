package io.cellbus.pubsub.tiering;

import com.google.common.collect.Lists;
import io.cellbus.api.Limits;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.Holds;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** What keeps retention and compaction from a topic's messages. For the session's context only. */
record TopicHolds(Session session, Holds holds) {

    /** In each partition, the offset that nothing may be removed from. */
    Future<List<Long>> floors(Resource<Topic> topic) {
        List<Long> floors = new ArrayList<>(Collections.nCopies(Limits.PARTITIONS, Long.MAX_VALUE));
        if (topic.spec().getHardLimit()) {
            return Future.succeededFuture(floors);
        }
        return holds.of(topic).map(found -> {
            found.forEach(hold ->
                    floors.set(hold.getPartition(), Math.min(floors.get(hold.getPartition()), hold.getOffset())));
            return floors;
        });
    }

    /** For when a hold has been in the way. Any thread may call this. */
    void loosen(Resource<Topic> topic) {
        session.context().runOnContext(now -> holds.loosen(topic));
    }

    /**
     * The subscription, if any, whose dead letters would expire only because somebody made their topic by hand and
     * left it the default retention.
     */
    Future<Optional<String>> keeperOfDeadLetters(Resource<Topic> topic) {
        if (topic.spec().getHardLimit() || !topic.spec().getRetention().equals(TopicSpecs.DEFAULTS.getRetention())) {
            return Future.succeededFuture(Optional.empty());
        }
        return session.query("""
                        SELECT spec FROM pubsub.resource
                        WHERE workspace = $1 AND kind = 'subscription' AND position(convert_to($2, 'UTF8') IN spec) > 0
                        """, Tuple.of(topic.workspace(), topic.name()))
                .map(rows -> Lists.newArrayList(rows).stream()
                        .map(row -> Frames.decode(
                                Subscription.getDefaultInstance(),
                                row.getBuffer(0).getBytes()))
                        .filter(subscription ->
                                subscription.getDeadLetterTopic().equals(topic.name()))
                        .map(Subscription::getName)
                        .findFirst());
    }
}
