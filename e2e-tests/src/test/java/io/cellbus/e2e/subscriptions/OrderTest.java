package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderTest extends SharedCellTest {
    @Test
    void aWorkQueueIgnoresKeys() {
        subscribe("NONE", 1);
        api.publish("t", List.of(keyed("a", "a1"), keyed("a", "a2")));
        assertThat(texts(api.take("s", 1))).containsExactly("a1");
        assertThat(texts(api.take("s", 1))).containsExactly("a2");
    }

    @Test
    void aWorkQueueGivesEachMessageToOneConsumer() {
        subscribe("NONE", 3);
        api.publish("t", numbers(0, 200).stream().map(n -> keyed(n, n)).toList());
        assertThat(texts(consume(200, 7))).containsExactlyInAnyOrderElementsOf(numbers(0, 200));
    }

    @Test
    void aHeldKeyHoldsBackOnlyItself() {
        subscribe("KEY", 1);
        api.publish("t", List.of(keyed("a", "a1"), keyed("a", "a2"), keyed("b", "b1")));
        List<Seen> held = api.take("s", 1);
        assertThat(texts(held)).containsExactly("a1");
        assertThat(texts(api.pull("s"))).containsExactly("b1");
        assertThat(api.pull("s")).isEmpty();

        api.ack("s", held);
        assertThat(texts(api.take("s", 1))).containsExactly("a2");
    }

    @Test
    void aFailedMessageComesBeforeTheRestOfItsKey() {
        subscribe("KEY", 1);
        api.publish("t", List.of(keyed("a", "a1"), keyed("a", "a2")));
        api.nack("s", api.take("s", 1), Map.of("delay", "0.3s"));
        assertThat(texts(api.take("s", 2))).containsExactly("a1", "a2");
    }

    @Test
    void slowConsumersKeepEachKeyInOrderAroundAStuckOne() {
        subscribe("KEY", 2);
        api.publish("t", List.of(keyed("stuck", "first")));
        List<Seen> stuck = api.take("s", 1);
        api.publish("t", numbers(0, 5000).stream().map(n -> keyed("stuck", n)).toList());
        api.publish(
                "t",
                IntStream.range(0, 60)
                        .mapToObj(n -> keyed("k" + n % 6, Integer.toString(n / 6)))
                        .toList());

        Map<String, List<Seen>> byKey = consume(60, 1).stream().collect(Collectors.groupingBy(Seen::key));
        assertThat(byKey)
                .hasSize(6)
                .allSatisfy((_, messages) -> assertThat(texts(messages)).isEqualTo(numbers(0, 10)));

        api.ack("s", stuck);
        assertThat(texts(api.take("s", 1))).containsExactly("0");
    }

    @Test
    void aHeldPartitionHoldsBackOnlyItself() {
        subscribe("PARTITION", 2);
        List<Placed> placed =
                api.publish("t", numbers(0, 40).stream().map(n -> keyed(n, n)).toList());
        Seen held = api.take("s", 1).getFirst();
        long others =
                placed.stream().filter(at -> at.partition() != held.partition()).count();
        assertThat(api.pull("s")).hasSize((int) others).noneMatch(seen -> seen.partition() == held.partition());
        assertThat(api.pull("s")).isEmpty();

        api.ack("s", List.of(held));
        assertThat(api.take("s", 1).getFirst().offset()).isEqualTo(1);
    }

    @Test
    void aConsumerGroupKeepsEachPartitionInOrder() {
        subscribe("PARTITION", 3);
        api.publish("t", numbers(0, 150).stream().map(n -> keyed(n, n)).toList());

        Map<Integer, List<Seen>> byPartition = consume(150, 5).stream().collect(Collectors.groupingBy(Seen::partition));
        assertThat(byPartition)
                .hasSize(3)
                .allSatisfy((partition, messages) ->
                        assertThat(texts(messages)).isEqualTo(texts(api.read("t", partition))));
    }

    private void subscribe(String order, int partitions) {
        api.createTopic("t", partitions);
        api.subscribe("s", "t", Map.of("order", order));
    }

    /** Four consumers pull and ack. The result is in the order of handling. */
    private List<Seen> consume(int total, int perPull) {
        Queue<Seen> handled = new ConcurrentLinkedQueue<>();
        Concurrently.run(
                4,
                _ -> await(total + " messages")
                        .pollInterval(Duration.ofMillis(1))
                        .until(
                                () -> {
                                    List<Seen> messages = api.pull("s", perPull, "0.1s");
                                    if (!messages.isEmpty()) {
                                        handled.addAll(messages);
                                        api.ack("s", messages);
                                    }
                                    return handled.size();
                                },
                                size -> size >= total));
        return List.copyOf(handled);
    }
}
