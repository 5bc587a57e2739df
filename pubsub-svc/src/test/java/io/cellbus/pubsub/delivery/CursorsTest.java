package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import io.cellbus.pubsub.log.Cut;
import io.cellbus.pubsub.log.Extent;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CursorsTest {
    private static <T extends Message> Resource<T> resource(T spec) {
        return new Resource<>(1, "w", "name", 0, 1, spec, ByteString.EMPTY, Instant.EPOCH);
    }

    private static Resource<Topic> topic(int partitions) {
        return resource(Topic.newBuilder().setPartitions(partitions).build());
    }

    @Test
    void aGrowthThatIsLearntDuringAPullStopsItAtTheCut() {
        Subscription spec = SubscriptionSpecs.complete(Subscription.newBuilder()
                .setName("s")
                .setTopic("t")
                .setOrder(Order.KEY)
                .build());
        Cursors cursors = new Cursors(new Subscribed(resource(spec), topic(2)), List.of(), new Spans.Budget(1 << 20));
        cursors.follow(new Extent(topic(2), List.of(0L, 1L), List.of()));
        cursors.passCuts();

        cursors.follow(new Extent(topic(3), List.of(1L, 1L, 1L), List.of(new Cut(2, List.of(0L, 1L)))));

        assertThat(cursors.all()).extracting(Cursor::wanted).containsExactly(Cursor.NOTHING, 0L, Cursor.NOTHING);
    }
}
