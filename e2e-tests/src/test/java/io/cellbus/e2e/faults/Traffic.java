package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import io.cellbus.e2e.faults.Ledger.Entry;
import io.cellbus.e2e.faults.Ledger.Label;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.restassured.response.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Every kind of publisher and consumer, working on one topic through one server and reporting to a ledger. */
final class Traffic implements AutoCloseable {
    private static final String TOPIC = "events";
    private static final int PARTITIONS = 3;
    private static final int KEYS = 5;

    /** Each subscription is named for its order. The Java consumer has the last, and REST has the others. */
    private static final List<String> ORDERS = List.of("NONE", "KEY", "PARTITION");

    private final Caller api;
    private final Ledger ledger;
    private final String name;
    private final Cellbus client;
    private final Consumer javaConsumer;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Map<String, Actor> publishers = new LinkedHashMap<>();
    private final Map<String, Actor> consumers = new LinkedHashMap<>();

    /** Creates the topic and its subscriptions, and makes this server their owner. */
    static void prepare(Caller api) {
        api.createTopic(TOPIC, PARTITIONS);
        IntStream.range(0, PARTITIONS).forEach(partition -> api.read(TOPIC, partition));
        for (String order : ORDERS) {
            api.subscribe(
                    order,
                    TOPIC,
                    Map.of("order", order, "ackTimeout", "3s", "minBackoff", "0.05s", "maxAttempts", 100));
            api.pull(order);
        }
    }

    Traffic(String name, Caller api, Ledger ledger) {
        this.name = name;
        this.api = api;
        this.ledger = ledger;
        client = api.client();
        Publisher small = client.publisher(TOPIC, PublisherOptions.defaults().withBatchMessages(3));
        Publisher bulk = client.publisher(TOPIC, PublisherOptions.defaults().withCodec(Codec.ZSTD));
        publishers.put("small", new Actor(() -> publish(small, labels("small", 30, 20))));
        publishers.put("bulk", new Actor(() -> publish(bulk, labels("bulk", 2, 200 * Limits.KIB))));
        publishers.put("retrying", new Actor(this::publishUntilStored));
        publishers.put("once", new Actor(this::publishOnce));
        ORDERS.subList(0, 2).forEach(order -> consumers.put(order, new Actor(() -> consume(order))));
        javaConsumer = client.consume(ORDERS.getLast(), received -> {
            Message message = received.message();
            Entry entry = Entry.of(message.subject(), message.payloadText(), received.partition(), received.offset());
            ledger.delivered(ORDERS.getLast(), ledger.now(), List.of(entry));
        });
    }

    private List<Label> labels(String publisher, int count, int size) {
        return IntStream.generate(numbers::incrementAndGet)
                .limit(count)
                .mapToObj(number -> new Label(name + publisher + number % KEYS, number, size))
                .toList();
    }

    /** The Java client must ride out every outage, so a failure here fails the test. */
    private boolean publish(Publisher publisher, List<Label> labels) {
        List<Receipt> receipts = resultOf(publisher.publishAll(labels.stream()
                .map(label -> Message.text(label.text()).withKey(label.key()).withSubject(label.subject()))
                .toList()));
        for (int i = 0; i < labels.size(); i++) {
            ledger.stored(
                    labels.get(i), receipts.get(i).partition(), receipts.get(i).offset());
        }
        return true;
    }

    private boolean publishUntilStored() {
        List<Label> labels = labels("retrying", 8, 100);
        JsonNode reply = await("a retry to be stored")
                .until(() -> attempt(() -> post(labels, true)).filter(Traffic::succeeded), Optional::isPresent)
                .map(Bodies::parse)
                .orElseThrow();
        recordStored(labels, reply);
        return true;
    }

    private boolean publishOnce() {
        List<Label> labels = labels("once", 4, 100);
        Optional<Response> reply = attempt(() -> post(labels, false));
        if (reply.filter(Traffic::succeeded).isPresent()) {
            recordStored(labels, Bodies.parse(reply.get()));
            return true;
        }
        JsonNode problem = reply.map(Bodies::parse).orElse(MissingNode.getInstance());
        for (int i = 0; i < labels.size(); i++) {
            JsonNode outcome = problem.path("results").path(i);
            if (outcome.path("stored").asText().equals("YES")) {
                ledger.stored(
                        labels.get(i),
                        outcome.path("partition").asInt(),
                        outcome.path("offset").asLong());
            }
            ledger.failed(
                    labels.get(i),
                    problem.path("stored").asText().equals("NO")
                            || outcome.path("stored").asText().equals("NO"));
        }
        return false;
    }

    private Response post(List<Label> labels, boolean withIds) {
        return api.tryPublish(
                TOPIC,
                labels.stream()
                        .map(label -> {
                            Map<String, String> message = new HashMap<>(
                                    Map.of("key", label.key(), "subject", label.subject(), "text", label.text()));
                            if (withIds) {
                                message.put("id", label.subject());
                            }
                            return message;
                        })
                        .toList());
    }

    private void recordStored(List<Label> labels, JsonNode reply) {
        List<Placed> placed = Bodies.listOf(reply.path("results"), Placed.class);
        for (int i = 0; i < labels.size(); i++) {
            ledger.stored(
                    labels.get(i), placed.get(i).partition(), placed.get(i).offset());
        }
    }

    private boolean consume(String subscription) {
        long askedAt = ledger.now();
        List<Seen> messages = attempt(() -> api.call(subscription, "pull", Map.of("max", 500, "wait", "0.2s")))
                .filter(Traffic::succeeded)
                .map(reply -> Bodies.listOf(Bodies.parse(reply).path("messages"), Seen.class))
                .orElse(List.of());
        if (messages.isEmpty()) {
            return false;
        }
        ledger.delivered(
                subscription, askedAt, messages.stream().map(Traffic::entry).toList());
        Optional<List<String>> expired = attempt(
                        () -> api.call(subscription, "ack", Map.of("ackIds", Seen.ackIds(messages))))
                .filter(Traffic::succeeded)
                .map(reply -> Bodies.listOf(Bodies.parse(reply).path("expiredAckIds"), String.class));
        List<Seen> confirmed = messages.stream()
                .filter(seen -> expired.isPresent() && !expired.get().contains(seen.ackId()))
                .toList();
        confirmed.forEach(seen -> ledger.ackConfirmed(subscription, Label.parse(seen.subject())));
        return !confirmed.isEmpty();
    }

    /** Empty when the connection fails. */
    private static Optional<Response> attempt(Callable<Response> call) {
        try {
            Response reply = call.call();
            reply.asByteArray();
            return Optional.of(reply);
        } catch (Exception e) {
            if (Throwables.getCausalChain(e).stream().anyMatch(IOException.class::isInstance)) {
                return Optional.empty();
            }
            throw new AssertionError(e);
        }
    }

    /** An outage may only ever be reported as one. */
    private static boolean succeeded(Response reply) {
        assertThat(reply.statusCode()).as(reply::asString).isIn(200, 429, 503);
        return reply.statusCode() == 200;
    }

    private static Entry entry(Seen seen) {
        return Entry.of(seen.subject(), seen.text(), seen.partition(), seen.offset());
    }

    /** Returns once every publisher and REST consumer has done this many more steps. */
    void awaitProgress(int steps) {
        Map<String, Actor> actors = new LinkedHashMap<>(publishers);
        actors.putAll(consumers);
        Map<String, Integer> before = new HashMap<>();
        actors.forEach((role, actor) -> before.put(role, actor.progress()));
        actors.forEach((role, actor) -> await(role + " through " + api.url())
                .pollInterval(Duration.ofMillis(2))
                .until(() -> actor.progress() >= before.get(role) + steps));
    }

    /** Stops publishing, lets the consumers catch up, and holds the log against the ledger. */
    static void finishAndVerify(Traffic... all) {
        List.of(all).forEach(traffic -> traffic.publishers.values().forEach(Actor::finish));
        Caller api = all[0].api;
        ORDERS.forEach(order -> await(order + " to catch up").until(() -> {
            List.of(all).forEach(Traffic::requireConsumersRunning);
            return api.lag(order) == 0;
        }));
        List.of(all).forEach(traffic -> traffic.consumers.values().forEach(Actor::finish));

        List<Entry> log = logInKeyOrder(api);
        all[0].ledger.requireStored(log);
        ORDERS.forEach(order -> all[0].ledger.requireDelivered(order, !order.equals("NONE"), log));
    }

    /** All that came before a growth is first. */
    private static List<Entry> logInKeyOrder(Caller api) {
        JsonNode topic = ok(api.get("/topics/" + TOPIC));
        List<Seen> log = new ArrayList<>();
        IntStream.range(0, topic.path("partitions").asInt())
                .forEach(partition -> log.addAll(api.read(TOPIC, partition)));
        log.sort(Comparator.comparingLong(seen -> topic.at("/status/growths")
                .valueStream()
                .filter(growth -> seen.offset()
                        >= growth.path("offsets").path(seen.partition()).asLong(0))
                .count()));
        return log.stream().map(Traffic::entry).toList();
    }

    static Response grow(Caller api, int by) {
        return api.put("/topics/" + TOPIC, Map.of("partitions", PARTITIONS + by));
    }

    private void requireConsumersRunning() {
        consumers.values().forEach(Actor::progress);
        assertThat(javaConsumer.done()).isNotDone();
    }

    @Override
    public void close() {
        publishers.values().forEach(Actor::stop);
        consumers.values().forEach(Actor::stop);
        client.close();
    }
}
