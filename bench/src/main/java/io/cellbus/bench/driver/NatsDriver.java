package io.cellbus.bench.driver;

import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.ConsumerContext;
import io.nats.client.JetStream;
import io.nats.client.JetStreamManagement;
import io.nats.client.MessageConsumer;
import io.nats.client.MessageHandler;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.PublishAck;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

/** NATS JetStream through its Java client: a topic is a stream in the file store. */
public final class NatsDriver implements Driver {
    private final Connection connection;
    private final JetStream jetStream;
    private final JetStreamManagement management;

    public NatsDriver(Endpoint endpoint) throws Exception {
        connection = Nats.connect(Options.builder()
                .server("nats://" + endpoint.address())
                .bufferSize(BATCH_BYTES)
                .maxMessagesInOutgoingQueue(2 * WINDOW)
                .build());
        jetStream = connection.jetStream();
        management = connection.jetStreamManagement();
    }

    @Override
    public String version() {
        return connection.getServerInfo().getVersion();
    }

    @Override
    public void createTopics(List<String> topics) throws Exception {
        for (String topic : topics) {
            management.addStream(StreamConfiguration.builder()
                    .name(topic)
                    .subjects(topic)
                    .storageType(StorageType.File)
                    .build());
        }
    }

    @Override
    public void deleteTopics(List<String> topics) throws Exception {
        for (String topic : topics) {
            management.deleteStream(topic);
        }
    }

    @Override
    public long stored(String topic) throws Exception {
        return management.getStreamInfo(topic).getStreamState().getMsgCount();
    }

    @Override
    public BulkSender bulkSender(String topic, Acks acks) {
        BiConsumer<PublishAck, Throwable> callback = (_, error) -> acks.answer(error);
        return new BulkSender() {
            private long sent;

            @Override
            public void send(byte[] payload) throws TimeoutException {
                acks.awaitRoom(sent++);
                var _ = jetStream.publishAsync(topic, payload).whenComplete(callback);
            }
        };
    }

    @Override
    public AwaitingSender awaitingSender(List<String> topics) {
        return (topic, payload) -> jetStream.publish(topics.get(topic), payload);
    }

    @Override
    public void read(String topic, Tally tally) throws Exception {
        ConsumerContext consumer =
                pullConsumer(topic, ConsumerConfiguration.builder().ackPolicy(AckPolicy.None));
        try (MessageConsumer _ = consume(consumer, message -> tally.add(message.getData()))) {
            tally.await();
        }
    }

    @Override
    public long drain(String topic, Tally tally) throws Exception {
        ConsumerContext consumer = pullConsumer(
                topic,
                ConsumerConfiguration.builder().ackPolicy(AckPolicy.Explicit).maxAckPending(WINDOW));
        try (MessageConsumer _ = consume(consumer, message -> {
            tally.add(message.getData());
            message.ack();
        })) {
            tally.await();
            // An acknowledgement has no reply; the consumer's state confirms them all.
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (consumer.getConsumerInfo().getNumAckPending() > 0) {
                if (System.nanoTime() - deadline > 0) {
                    throw new TimeoutException("NATS did not take every acknowledgement.");
                }
            }
            return System.nanoTime();
        }
    }

    @Override
    public void close() throws InterruptedException {
        connection.close();
    }

    private ConsumerContext pullConsumer(String topic, ConsumerConfiguration.Builder config) throws Exception {
        return jetStream
                .getStreamContext(topic)
                .createOrUpdateConsumer(config.durable("bench").build());
    }

    private static MessageConsumer consume(ConsumerContext consumer, MessageHandler handler) throws Exception {
        return consumer.consume(ConsumeOptions.builder().batchSize(PREFETCH).build(), handler);
    }
}
