package io.cellbus.bench.driver;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.MessageProperties;
import io.cellbus.bench.driver.ExchangeDriver.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** RabbitMQ through its Java client: a topic is a durable queue, and every publish is confirmed. */
public final class RabbitDriver implements ExchangeDriver {
    private static final AMQP.BasicProperties PERSISTENT = MessageProperties.MINIMAL_PERSISTENT_BASIC;

    private final Connection connection;
    private final Channel admin;
    private final String queueType;

    public RabbitDriver(Endpoint endpoint, String queueType) throws IOException, TimeoutException {
        this.queueType = queueType;
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Endpoint.HOST);
        factory.setPort(endpoint.port());
        factory.setAutomaticRecoveryEnabled(false);
        connection = factory.newConnection();
        admin = connection.createChannel();
    }

    @Override
    public String version() {
        return String.valueOf(connection.getServerProperties().get("version"));
    }

    @Override
    public void createTopics(List<String> topics) throws IOException {
        for (String topic : topics) {
            admin.queueDeclare(topic, true, false, false, Map.of("x-queue-type", queueType));
        }
    }

    @Override
    public void deleteTopics(List<String> topics) throws IOException {
        for (String topic : topics) {
            admin.queueDelete(topic);
        }
    }

    @Override
    public long stored(String topic) throws IOException {
        return admin.messageCount(topic);
    }

    @Override
    public void createExchange(String exchange, List<Route> routes) throws IOException {
        admin.exchangeDeclare(exchange, "topic", true);
        for (Route route : routes) {
            admin.queueBind(route.topic(), exchange, route.pattern());
        }
    }

    @Override
    public void deleteExchange(String exchange) throws IOException {
        admin.exchangeDelete(exchange);
    }

    /** RabbitMQ confirms a message only once all its queues have it. */
    @Override
    public void awaitRouted(String exchange) {}

    @Override
    public BulkSender bulkSender(String topic, Acks acks) throws IOException {
        return exchangeSender("", () -> topic, acks);
    }

    @Override
    public BulkSender exchangeSender(String exchange, Supplier<String> subjects, Acks acks) throws IOException {
        Channel channel = confirmingChannel();
        // A confirm may cover every earlier message, and may come out of order.
        NavigableSet<Long> unconfirmed = new ConcurrentSkipListSet<>();
        channel.addConfirmListener(
                (tag, multiple) -> {
                    NavigableSet<Long> covered = unconfirmed.subSet(multiple ? 0 : tag, true, tag, true);
                    acks.confirm(covered.size());
                    covered.clear();
                },
                (tag, _) -> acks.answer(new IOException("RabbitMQ refused message " + tag + ".")));
        return new BulkSender() {
            private long sent;

            @Override
            public void send(byte[] payload) throws IOException, TimeoutException {
                acks.awaitRoom(sent++);
                unconfirmed.add(channel.getNextPublishSeqNo());
                channel.basicPublish(exchange, subjects.get(), PERSISTENT, payload);
            }

            @Override
            public void close() throws IOException {
                channel.abort();
            }
        };
    }

    @Override
    public AwaitingSender awaitingSender(List<String> topics) throws IOException {
        List<Channel> channels = new ArrayList<>();
        while (channels.size() < topics.size()) {
            channels.add(confirmingChannel());
        }
        return new AwaitingSender() {
            @Override
            public void sendAndWait(int topic, byte[] payload) throws Exception {
                channels.get(topic).basicPublish("", topics.get(topic), PERSISTENT, payload);
                channels.get(topic).waitForConfirmsOrDie(PATIENCE.toMillis());
            }

            @Override
            public void close() throws IOException {
                for (Channel channel : channels) {
                    channel.abort();
                }
            }
        };
    }

    /** A queue can be read only by emptying it. */
    @Override
    public void read(String topic, Tally tally) throws Exception {
        drain(topic, tally);
    }

    @Override
    public long drain(String topic, Tally tally) throws Exception {
        try (Channel channel = connection.createChannel()) {
            channel.basicQos(PREFETCH);
            DeliverCallback handler = (_, delivery) -> {
                channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                tally.add(delivery.getBody());
            };
            String consumer = channel.basicConsume(topic, false, handler, _ -> {});
            tally.await();
            // AMQP confirms no acknowledgement. The reply to a cancel, sent after them, is the nearest thing.
            channel.basicCancel(consumer);
            return System.nanoTime();
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }

    private Channel confirmingChannel() throws IOException {
        Channel channel = connection.createChannel();
        channel.confirmSelect();
        return channel;
    }
}
