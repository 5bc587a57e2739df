package io.cellbus.bench.driver;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.grpc.RoutingRpcs;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.TierBytes;
import io.cellbus.api.v1.Topic;
import io.cellbus.bench.driver.Driver.BatchCaller;
import io.cellbus.bench.driver.ExchangeDriver.Route;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.ConsumerOptions;
import io.cellbus.client.Handler;
import io.cellbus.client.LogReader;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import io.cellbus.client.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Cellbus through its Java client. A topic's subscription has the topic's name. */
public sealed class CellbusDriver implements ExchangeDriver permits RestDriver, TierDriver {
    static final PublisherOptions PUBLISHING = PublisherOptions.defaults()
            .withCodec(Codec.NONE)
            .withBatchBytes(BATCH_BYTES)
            .withBufferBytes(BUFFER_BYTES);

    private final Endpoint endpoint;
    private final Cellbus cellbus;

    public CellbusDriver(Endpoint endpoint) {
        this.endpoint = endpoint;
        cellbus = Cellbus.connect("http://" + endpoint.address(), endpoint.token());
    }

    public Cellbus client() {
        return cellbus;
    }

    public Footprint footprint() {
        return new Footprint(endpoint);
    }

    public double storedMib(String topic) {
        TierBytes bytes = cellbus.getTopic(topic).getStatus().getBytes();
        return Footprint.mib(bytes.getHot() + bytes.getWarm() + bytes.getCold());
    }

    @Override
    public String version() {
        return Party.commit();
    }

    @Override
    public void createTopics(List<String> topics) {
        topics.forEach(
                topic -> cellbus.putTopic(Topic.newBuilder().setName(topic).build()));
    }

    @Override
    public void deleteTopics(List<String> topics) {
        for (String topic : topics) {
            cellbus.callAndWait(
                    TopicRpcs.DELETE_TOPIC,
                    DeleteRequest.newBuilder().setName(topic).build());
        }
    }

    @Override
    public long stored(String topic) {
        return cellbus.getTopic(topic).getStatus().getMessages();
    }

    @Override
    public void createExchange(String exchange, List<Route> routes) {
        cellbus.putExchange(Exchange.newBuilder().setName(exchange).build());
        for (int n = 0; n < routes.size(); n++) {
            cellbus.putBinding(Binding.newBuilder()
                    .setName(exchange + "-" + n)
                    .setExchange(exchange)
                    .setPattern(routes.get(n).pattern())
                    .setTopic(routes.get(n).topic())
                    .build());
        }
    }

    @Override
    public void deleteExchange(String exchange) {
        cellbus.callAndWait(
                RoutingRpcs.DELETE_EXCHANGE,
                DeleteRequest.newBuilder().setName(exchange).build());
    }

    @Override
    public void awaitRouted(String exchange) throws InterruptedException, TimeoutException {

        Patience.await(
                "the routing",
                Duration.ofMillis(20),
                () -> cellbus.getExchange(exchange).getStatus().getLag() == 0);
    }

    @Override
    public BulkSender exchangeSender(String exchange, Supplier<String> subjects, Acks acks) {
        return sender(
                cellbus.exchangePublisher(exchange, PUBLISHING),
                payload -> Message.bytes(payload).withSubject(subjects.get()),
                acks);
    }

    @Override
    public BulkSender bulkSender(String topic, Acks acks) {
        return sender(cellbus.publisher(topic, PUBLISHING), Message::bytes, acks);
    }

    public BulkSender jsonSender(String topic, Acks acks) {
        return sender(
                cellbus.publisher(topic, PUBLISHING),
                payload -> Message.of(Form.JSON, ByteString.copyFrom(payload)),
                acks);
    }

    private static BulkSender sender(Publisher publisher, Function<byte[], Message> wrap, Acks acks) {
        BiConsumer<Receipt, Throwable> callback = (_, error) -> acks.answer(error);
        return new BulkSender() {
            @Override
            public void send(byte[] payload) {
                var _ = publisher.publish(wrap.apply(payload)).whenComplete(callback);
            }

            @Override
            public void flush() {
                publisher.flush();
            }

            @Override
            public void close() {
                publisher.close();
            }
        };
    }

    @Override
    public AwaitingSender awaitingSender(List<String> topics) {
        List<Publisher> publishers = topics.stream()
                .map(topic -> cellbus.publisher(topic, PUBLISHING))
                .toList();
        return new AwaitingSender() {
            @Override
            public void sendAndWait(int topic, byte[] payload) {
                publishers.get(topic).publishAndWait(Message.bytes(payload));
            }

            @Override
            public void close() {
                publishers.forEach(Publisher::close);
            }
        };
    }

    @Override
    public void read(String topic, Tally tally) throws Exception {
        try (LogReader reader = cellbus.reader(topic, 0, 0)) {
            while (tally.wantsMore()) {
                for (Received received : reader.poll(Duration.ofSeconds(1))) {
                    tally.add(received.message().payload());
                }
            }
        }
    }

    @Override
    public long drain(String topic, Tally tally) throws Exception {
        subscribe(topic);
        return consume(topic, tally);
    }

    /** Drains a new subscription with the filter, and returns the nanoseconds from the consumer's start. */
    public long drainFiltered(String topic, String filter, Tally tally) throws Exception {
        cellbus.putSubscription(Subscription.newBuilder()
                .setName(topic)
                .setTopic(topic)
                .setFilter(filter)
                .build());
        long began = System.nanoTime();
        long nanos = consume(topic, tally) - began;
        cellbus.callAndWait(
                SubscriptionRpcs.DELETE_SUBSCRIPTION,
                DeleteRequest.newBuilder().setName(topic).build());
        return nanos;
    }

    private long consume(String subscription, Tally tally) throws Exception {
        AtomicLong confirmed = new AtomicLong();
        CompletableFuture<Long> confirmedAt = new CompletableFuture<>();
        ConsumerOptions options = ConsumerOptions.defaults()
                .withConcurrency(1)
                .withMaxMessages(WINDOW)
                .withAckListener((_, _, start, end) -> {
                    if (confirmed.addAndGet(end - start) >= tally.expected()) {
                        confirmedAt.complete(System.nanoTime());
                    }
                });
        Handler handler = received -> tally.add(received.message().payload());
        try (Consumer consumer = cellbus.consume(subscription, options, handler)) {
            // Before it is closed, a consumer is done only if it failed.
            CompletableFuture.anyOf(confirmedAt, consumer.done()).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            return confirmedAt.resultNow();
        }
    }

    public BatchCaller batchCaller(String topic) throws IOException {
        subscribe(topic);
        return new GrpcCaller(
                cellbus, cellbus.publisher(topic, PUBLISHING.withBatchMessages(BatchCaller.MESSAGES)), topic);
    }

    @Override
    public void close() {
        cellbus.close();
    }

    public void subscribe(String topic) {
        cellbus.putSubscription(Subscription.newBuilder()
                .setName(topic)
                .setTopic(topic)
                .setOrder(Order.NONE)
                .build());
    }
}
