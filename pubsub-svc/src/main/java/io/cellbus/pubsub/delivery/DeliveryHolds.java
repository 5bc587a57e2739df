package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.Hold;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.dead.DeadLetterTable;
import io.cellbus.pubsub.log.Holds;
import io.cellbus.pubsub.schedule.Schedule;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What subscriptions and scheduled messages still need of a topic. For the session's context only. */
public final class DeliveryHolds implements Holds {
    private final StoredCursors cursors;
    private final Schedule schedule;
    private final DeadLetterTable letters;
    private final Skipper skipper;

    public DeliveryHolds(Session session, Journal journal, Skipper skipper) {
        this.skipper = skipper;
        this.cursors = new StoredCursors(session, journal);
        this.schedule = new Schedule(session);
        this.letters = new DeadLetterTable(session);
    }

    /** A parked message passes from the schedule to a cursor, so they are read in that order. */
    @Override
    public Future<List<Hold>> of(Resource<Topic> topic) {
        Lowest lowest = new Lowest();
        return schedule.headsOf(topic.id())
                .onSuccess(heads -> heads.forEach(head -> lowest.add(
                        Hold.Kind.SCHEDULED_MESSAGE, "", head.partition().part(), head.lowestOffset())))
                .compose(heads -> cursors.forEachOn(topic.id(), topic.spec().getPartitions(), found -> {
                    for (int partition = 0; partition < found.partitions().size(); partition++) {
                        lowest.add(
                                Hold.Kind.SUBSCRIPTION,
                                found.name(),
                                partition,
                                found.partitions().get(partition).floor());
                    }
                }))
                .compose(visited -> cursors.forEachRedrivingFrom(
                        topic.id(),
                        found -> letters.lowestCopies(topic.id(), found.id(), awaitedBy(found))
                                .onSuccess(copies -> copies.forEach((partition, offset) ->
                                        lowest.add(Hold.Kind.SUBSCRIPTION, found.name(), partition, offset)))))
                .map(visited -> List.copyOf(lowest.byPartition.values()));
    }

    @Override
    public void loosen(Resource<Topic> topic) {
        skipper.startOn(topic);
    }

    private static List<DeadLetterTable.Awaited> awaitedBy(StoredCursors.Found subscription) {
        List<Progress> all = subscription.partitions();
        return IntStream.range(0, all.size())
                .mapToObj(partition -> new DeadLetterTable.Awaited(
                        partition,
                        all.get(partition).redrivePlace(),
                        all.get(partition).firstRedrivenFrom(0)))
                .toList();
    }

    private static final class Lowest {
        final Map<Integer, Hold> byPartition = new HashMap<>();

        /** Of two at one offset, the later one stays. */
        void add(Hold.Kind kind, String subscription, int partition, long offset) {
            Hold known = byPartition.get(partition);
            if (known == null || offset <= known.getOffset()) {
                byPartition.put(
                        partition,
                        Hold.newBuilder()
                                .setKind(kind)
                                .setSubscription(subscription)
                                .setPartition(partition)
                                .setOffset(offset)
                                .build());
            }
        }
    }
}
