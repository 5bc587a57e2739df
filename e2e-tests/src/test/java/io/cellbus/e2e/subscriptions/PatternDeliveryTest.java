package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.subscriptions.PatternTest.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.ConsumerOptions;
import io.cellbus.client.Received;
import io.cellbus.e2e.command.Run;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.GrpcStream;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How a subscription over a pattern delivers from several topics. */
class PatternDeliveryTest extends SharedCellTest {
    @BeforeEach
    void createTopics() {
        api.createTopic("t.a", 1);
        api.createTopic("t.b", 1);
    }

    @Test
    void aBusyTopicStarvesNoOtherAndNothingIsHeldThatWasNotDelivered() {
        api.subscribe("s", "t.*", Map.of());
        api.publishTexts("t.a", numbers(0, 1000));
        api.publishTexts("t.b", numbers(0, 1000));
        api.createWith("t.c", "rare");
        List<Seen> taken = new ArrayList<>();
        for (int pull = 0; pull < 3; pull++) {
            taken.addAll(api.pull("s", 10, "0s"));
        }
        assertThat(taken).extracting(Seen::topic).contains("t.a", "t.b", "t.c");
        assertThat(api.status("s").path("inFlight").asInt()).isEqualTo(taken.size());

        taken.addAll(api.take("s", 2001 - taken.size()));
        assertThat(named(taken)).doesNotHaveDuplicates();
        assertThat(taken).extracting(Seen::attempt).containsOnly(1);
    }

    @Test
    void onlyTheFirstMessageOfAPullMayPassItsBytes() {
        api.subscribe("s", "t.*", Map.of());
        api.publishTexts("t.a", List.of("a".repeat(600)));
        api.publishTexts("t.b", List.of("b".repeat(1200)));
        for (String topic : List.of("t.a", "t.b")) {
            assertThat(ok(api.call("s", "pull", Map.of("maxBytes", 1000))).findValuesAsText("topic"))
                    .containsExactly(topic);
        }
    }

    @Test
    void timeoutsRetriesAndSchedulesWakeAPullAndFollowChangedSettings() {
        api.subscribe("s", "t.*", Map.of("order", "KEY"));
        api.publish("t.a", List.of(keyed("k", "failing")));
        api.nack("s", api.take("s", 1), Map.of("delay", "0.2s"));
        List<Seen> retried = api.pull("s", 9, "60s");
        assertThat(retried).extracting(Seen::attempt).containsExactly(2);

        api.publish("t.a", List.of(keyed("k", "behind")));
        api.publish("t.b", List.of(Map.of("key", "k", "text", "due", "delay", "0.2s")));
        List<Seen> due = api.pull("s", 9, "60s");
        assertThat(named(due)).containsExactly("t.b due");
        assertThat(api.settle("s", "extend", due, Map.of("ackTimeout", "0.1s"))).isEmpty();
        api.subscribe("s", "t.*", Map.of("order", "KEY", "ackTimeout", "0.1s", "minBackoff", "0s"));
        assertThat(api.pull("s", 9, "60s")).extracting(Seen::attempt).containsExactly(2);
        assertThat(api.pull("s", 9, "60s")).extracting(Seen::attempt).containsExactly(3);
    }

    @Test
    void seekAndRedriveTakeAllTopicsOrOne() {
        api.subscribe("s", "t.*", Map.of("maxAttempts", 1));
        api.publishTexts("t.a", numbers(0, 2));
        api.publishTexts("t.b", numbers(0, 2));
        api.nack("s", api.take("s", 4), Map.of());
        await("the burials").until(() -> api.lag("s") == 0);

        assertThat(redrive(Map.of("topic", "t.b", "offset", 1))).isOne();
        assertThat(drain()).containsExactly("t.b 1");
        assertThat(redrive(Map.of())).isEqualTo(3);
        assertThat(drain()).containsExactlyInAnyOrder("t.a 0", "t.a 1", "t.b 0");

        ok(api.call("s", "seek", Map.of("topic", "t.a", "offset", 1)));
        assertThat(drain()).containsExactly("t.a 1");
        ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        assertThat(api.pull("s")).hasSize(4);
        ok(api.call("s", "seek", Map.of("to", "LATEST")));
        assertThat(api.lag("s")).isZero();
        for (String verb : List.of("seek", "redrive")) {
            refused(api.call("s", verb, Map.of("offset", 0)), Reason.INVALID_ARGUMENT);
            refused(api.call("s", verb, Map.of("offset", 0, "topic", "u")), Reason.INVALID_ARGUMENT);
            refused(api.call("s", verb, Map.of("offset", 0, "topic", "t.a", "partition", 1)), Reason.INVALID_ARGUMENT);
        }
    }

    @Test
    void aStreamGivesALastAttemptAloneAmongAllTopics() {
        api.subscribe("s", "t.*", Map.of("maxAttempts", 2, "minBackoff", "0s"));
        api.publishTexts("t.b", List.of("suspect"));
        api.settle("s", "extend", api.take("s", 1), Map.of("ackTimeout", "0.1s"));
        await("the timeout").until(() -> api.status("s").path("inFlight").asInt() == 0);
        api.publishTexts("t.a", List.of("innocent"));

        try (Grpc grpc = new Grpc(api);
                GrpcStream<ReceiveRequest, Deliveries> stream = grpc.open(SubscriptionRpcs.RECEIVE)) {
            ReceiveRequest.Builder credits =
                    ReceiveRequest.newBuilder().setWorkspace(api.workspace()).setCreditMessages(10);
            List<TopicMessage> first = stream.ask(
                            credits.setSubscription("s").setPlain(true).build())
                    .getMessagesList();
            assertThat(first).hasSize(1);
            List<TopicMessage> second = stream.ask(credits.build()).getMessagesList();
            assertThat(Iterables.concat(first, second))
                    .extracting(TopicMessage::getTopic)
                    .containsExactlyInAnyOrder("t.a", "t.b");
        }
    }

    @Test
    void theJavaConsumerGetsEachTopicInOrder() {
        api.subscribe("s", "t.*", Map.of("order", "PARTITION"));
        api.publishTexts("t.a", numbers(0, 300));
        Queue<Received> handled = new ConcurrentLinkedQueue<>();
        try (Cellbus client = api.client();
                Consumer consumer = client.consume(
                        "s", ConsumerOptions.defaults().withConcurrency(3).withStopAfter(600), handled::add)) {
            api.createTopic("t.c", 1);
            api.publishTexts("t.c", numbers(0, 300));
            resultOf(consumer.done());
        }
        for (String topic : List.of("t.a", "t.c")) {
            assertThat(handled)
                    .filteredOn(received -> topic.equals(received.topic()))
                    .extracting(received -> received.message().payloadText())
                    .isEqualTo(numbers(0, 300));
        }
        assertThat(api.lag("s")).isZero();
    }

    @Test
    void theCommandLineDrainsAPattern() {
        api.publishTexts("t.a", List.of("x"));
        api.publishTexts("t.b", List.of("y"));
        assertThat(Run.cellbus("consume", "t.*", "--subscription", "s", "-o", "json")
                        .as(api)
                        .succeeds())
                .contains("\"text\":\"x\",\"topic\":\"t.a\"", "\"text\":\"y\",\"topic\":\"t.b\"");
        assertThat(api.lag("s")).isZero();
    }

    private List<String> drain() {
        List<Seen> pulled = api.pull("s");
        api.ack("s", pulled);
        return named(pulled);
    }

    private long redrive(Map<String, ?> conditions) {
        return ok(api.call("s", "redrive", conditions)).path("count").asLong();
    }
}
