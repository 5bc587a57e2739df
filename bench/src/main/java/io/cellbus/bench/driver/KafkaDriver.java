package io.cellbus.bench.driver;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Kafka through its Java client. Readers take each payload as a view, without a copy. */
public final class KafkaDriver implements Driver {
    private static final Duration POLL = Duration.ofSeconds(1);

    private final Endpoint endpoint;
    private final boolean fsync;
    private final Admin admin;

    public KafkaDriver(Endpoint endpoint, boolean fsync) {
        this.endpoint = endpoint;
        this.fsync = fsync;
        this.admin = Admin.create(Map.of("bootstrap.servers", endpoint.address()));
    }

    @Override
    public String version() {
        return admin.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("version"))
                .map(metric -> metric.metricValue().toString())
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void createTopics(List<String> topics) throws Exception {
        Map<String, String> config = fsync ? Map.of("flush.messages", "1") : Map.of();
        admin.createTopics(topics.stream()
                        .map(topic -> new NewTopic(topic, 1, (short) 1).configs(config))
                        .toList())
                .all()
                .get();
        // The broker learns of a topic after the controller has replied. Waiting for that, and then for a leader's
        // answer, keeps a run from starting with a retry's backoff.
        while (!admin.listTopics().names().get().containsAll(topics)) {
            Thread.sleep(10);
        }
        for (String topic : topics) {
            stored(topic);
        }
    }

    @Override
    public void deleteTopics(List<String> topics) throws Exception {
        admin.deleteTopics(topics).all().get();
    }

    @Override
    public long stored(String topic) throws Exception {
        TopicPartition partition = new TopicPartition(topic, 0);
        return admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    @Override
    public BulkSender bulkSender(String topic, Acks acks) {
        KafkaProducer<byte[], byte[]> producer = producer(List.of(topic), Map.of("linger.ms", 5));
        Callback callback = (_, error) -> acks.answer(error);
        return new BulkSender() {
            @Override
            public void send(byte[] payload) {
                var _ = producer.send(new ProducerRecord<>(topic, 0, null, payload), callback);
            }

            @Override
            public void flush() {
                producer.flush();
            }

            @Override
            public void close() {
                producer.close();
            }
        };
    }

    @Override
    public AwaitingSender awaitingSender(List<String> topics) {
        // With one request in flight the topics share requests, which is faster than the default of five.
        KafkaProducer<byte[], byte[]> producer =
                producer(topics, Map.of("linger.ms", 0, "max.in.flight.requests.per.connection", 1));
        return new AwaitingSender() {
            @Override
            public void sendAndWait(int topic, byte[] payload) throws Exception {
                producer.send(new ProducerRecord<>(topics.get(topic), 0, null, payload))
                        .get();
            }

            @Override
            public void close() {
                producer.close();
            }
        };
    }

    @Override
    public void read(String topic, Tally tally) throws Exception {
        var bytes = new ByteBufferDeserializer();
        try (var consumer = new KafkaConsumer<>(consumerConfig(Map.of()), bytes, bytes)) {
            TopicPartition partition = new TopicPartition(topic, 0);
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            while (tally.wantsMore()) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(POLL)) {
                    tally.add(record.value());
                }
            }
        }
    }

    @Override
    public long drain(String topic, Tally tally) throws Exception {
        var earliest =
                new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.GROUP, topic), List.of(earliest)))
                .all()
                .get();
        var config = consumerConfig(Map.of("group.id", topic, "share.acknowledgement.mode", "explicit"));
        var bytes = new ByteBufferDeserializer();
        try (var consumer = new KafkaShareConsumer<>(config, bytes, bytes)) {
            Acks acks = new Acks();
            consumer.setAcknowledgementCommitCallback((offsets, error) -> {
                if (error == null) {
                    offsets.values().forEach(confirmed -> acks.confirm(confirmed.size()));
                } else {
                    acks.answer(error);
                }
            });
            consumer.subscribe(List.of(topic));
            // Each poll carries the acknowledgements of the one before.
            while (tally.wantsMore()) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(POLL)) {
                    tally.add(record.value());
                    consumer.acknowledge(record, AcknowledgeType.ACCEPT);
                }
            }
            consumer.commitSync();
            long confirmedAt = System.nanoTime();
            // Callbacks run inside the consumer's calls, and closing it runs the last of them.
            consumer.close();
            acks.await(tally.expected());
            return confirmedAt;
        }
    }

    @Override
    public void close() {
        admin.close();
    }

    private KafkaProducer<byte[], byte[]> producer(List<String> topics, Map<String, Object> more) {
        Map<String, Object> config = config(more);
        config.put("acks", "all");
        config.put("compression.type", "none");
        config.put("batch.size", BATCH_BYTES);
        config.put("buffer.memory", BUFFER_BYTES);
        var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        topics.forEach(producer::partitionsFor);
        return producer;
    }

    private Map<String, Object> consumerConfig(Map<String, Object> more) {
        Map<String, Object> config = config(more);
        config.put("max.poll.records", WINDOW);
        config.put("max.partition.fetch.bytes", FETCH_BYTES);
        // Closing a consumer waits for its last fetch, which finds the log at its end.
        config.put("fetch.max.wait.ms", 50);
        return config;
    }

    private Map<String, Object> config(Map<String, Object> more) {
        Map<String, Object> config = new HashMap<>(more);
        config.put("bootstrap.servers", endpoint.address());
        // The kernel sizes the socket buffers, as it does for the other products.
        config.put("send.buffer.bytes", -1);
        config.put("receive.buffer.bytes", -1);
        return config;
    }
}
