package io.cellbus.e2e.routing;

import static io.cellbus.api.v1.Exchange.Type.DIRECT;
import static io.cellbus.api.v1.Exchange.Type.FANOUT;
import static io.cellbus.api.v1.Exchange.Type.HEADERS;
import static io.cellbus.api.v1.Exchange.Type.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.v1.Exchange;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.RabbitMq;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.routing.Topology.Link;
import io.cellbus.e2e.routing.Topology.Sent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The same bindings and messages give the same deliveries, in the same order, as a real RabbitMQ. */
@Tag("servers")
class SameAsRabbitMqTest extends SharedCellTest {
    @AutoClose
    static RabbitMq rabbit;

    private record Deliveries(List<List<String>> byTopic, List<String> unroutable) {}

    @BeforeAll
    static void start(@TempDir Path directory) {
        rabbit = new RabbitMq(directory);
    }

    static Stream<Arguments> topologies() {
        return Stream.of(
                arguments(1, List.of(DIRECT)),
                arguments(2, List.of(TOPIC)),
                arguments(3, List.of(TOPIC)),
                arguments(4, List.of(TOPIC)),
                arguments(5, List.of(FANOUT)),
                arguments(6, List.of(HEADERS)),
                arguments(7, List.of(TOPIC, HEADERS, TOPIC, DIRECT, FANOUT)),
                arguments(8, List.of(FANOUT, TOPIC, DIRECT, HEADERS, TOPIC)),
                arguments(9, List.of(HEADERS, FANOUT, TOPIC, TOPIC)));
    }

    @ParameterizedTest
    @MethodSource("topologies")
    void deliveriesAreTheSame(int seed, List<Exchange.Type> exchanges) throws Exception {
        Topology topology = Topology.generate(seed, exchanges);
        Deliveries expected;
        try (Connection connection = rabbit.connect()) {
            expected = throughRabbitMq(connection.createChannel(), topology);
        }
        assertThat(expected.byTopic()).filteredOn(texts -> !texts.isEmpty()).hasSizeGreaterThan(1);

        Deliveries actual = throughCellbus(topology);

        for (int topic = 0; topic < Topology.TOPICS; topic++) {
            assertThat(actual.byTopic().get(topic))
                    .as("topic %d of %s", topic, topology.links())
                    .isEqualTo(expected.byTopic().get(topic));
        }
        assertThat(actual.unroutable()).isEqualTo(expected.unroutable());
    }

    private Deliveries throughCellbus(Topology topology) {
        Exchanges exchanges = new Exchanges(api);
        IntStream.range(0, Topology.TOPICS).forEach(n -> api.createTopic(topic(n), 1));
        for (int n = 0; n < topology.exchanges().size(); n++) {
            exchanges.create(exchange(n), topology.exchanges().get(n).name());
        }
        for (int n = 0; n < topology.links().size(); n++) {
            Link link = topology.links().get(n);
            exchanges.bind("b" + n, exchange(link.from()), binding(link));
        }
        exchanges.publish(exchange(0), topology.messages());
        exchanges.drained(exchange(0));
        return new Deliveries(
                IntStream.range(0, Topology.TOPICS)
                        .mapToObj(n -> api.readTexts(topic(n)))
                        .toList(),
                api.readTexts(ExchangeTopics.unroutable(exchange(0))));
    }

    private Map<String, Object> binding(Link link) {
        Map<String, Object> binding = new HashMap<>(Map.of("pattern", link.pattern()));
        binding.put(link.toExchange() ? "toExchange" : "topic", target(link));
        if (!link.headers().isEmpty()) {
            binding.putAll(Map.of("headers", link.headers(), "match", link.matchAll() ? "ALL" : "ANY"));
        }
        return binding;
    }

    private Deliveries throughRabbitMq(Channel channel, Topology topology) throws Exception {
        declare(channel, topology);
        // RabbitMQ returns an unroutable message before it confirms it.
        List<String> unroutable = new CopyOnWriteArrayList<>();
        channel.addReturnListener(returned -> unroutable.add(new String(returned.getBody(), UTF_8)));
        channel.confirmSelect();
        for (Sent message : topology.messages()) {
            var properties = new AMQP.BasicProperties.Builder()
                    .headers(new HashMap<>(message.headers()))
                    .build();
            channel.basicPublish(
                    exchange(0),
                    message.subject(),
                    true,
                    properties,
                    message.text().getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(Eventually.BOUND.toMillis());

        List<List<String>> byTopic = new ArrayList<>();
        for (int n = 0; n < Topology.TOPICS; n++) {
            byTopic.add(drain(channel, topic(n)));
        }
        return new Deliveries(byTopic, unroutable);
    }

    private void declare(Channel channel, Topology topology) throws IOException {
        for (int n = 0; n < Topology.TOPICS; n++) {
            channel.queueDeclare(topic(n), false, true, false, Map.of());
        }
        for (int n = 0; n < topology.exchanges().size(); n++) {
            channel.exchangeDeclare(
                    exchange(n), topology.exchanges().get(n).name().toLowerCase(Locale.ROOT));
        }
        for (Link link : topology.links()) {
            Map<String, Object> headers = new HashMap<>(link.headers());
            headers.put("x-match", link.matchAll() ? "all" : "any");
            if (link.toExchange()) {
                channel.exchangeBind(target(link), exchange(link.from()), link.pattern(), headers);
            } else {
                channel.queueBind(target(link), exchange(link.from()), link.pattern(), headers);
            }
        }
    }

    private static List<String> drain(Channel channel, String queue) throws IOException {
        List<String> texts = new ArrayList<>();
        for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
            texts.add(new String(got.getBody(), UTF_8));
        }
        return texts;
    }

    private String target(Link link) {
        return link.toExchange() ? exchange(link.to()) : topic(link.to());
    }

    /** The cases share one RabbitMQ, so names carry the workspace. */
    private String exchange(int number) {
        return api.workspace() + "-e" + number;
    }

    private String topic(int number) {
        return api.workspace() + "-t" + number;
    }
}
