package io.cellbus.bench.server;

import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Starts the products that Cellbus is measured against. docs/performance.md gives the reasons for the settings. */
final class Peers {
    /** Those of Kafka's operations guide, with a heap that suits one small machine. */
    private static final List<String> KAFKA_JVM_FLAGS = List.of(
            "-Xms2g",
            "-Xmx2g",
            "-XX:MetaspaceSize=96m",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:G1HeapRegionSize=16M",
            "-XX:MinMetaspaceFreeRatio=50",
            "-XX:MaxMetaspaceFreeRatio=80",
            "-XX:+ExplicitGCInvokesConcurrent");

    private Peers() {}

    static Endpoint startKafka(Scratch scratch) throws Exception {
        Endpoint broker = freeEndpoint();
        String config = Files.writeString(
                        scratch.resolve("kafka.properties"), kafkaConfig(broker, scratch.resolve("kafka")))
                .toString();
        String cluster = Uuid.randomUuid().toString();
        ProcessBuilder format = kafka(
                List.of("-XX:TieredStopAtLevel=1"), "kafka.tools.StorageTool", "format", "-t", cluster, "-c", config);
        if (scratch.startLogged(format).waitFor() != 0) {
            throw scratch.failedToStart();
        }
        scratch.serve(kafka(KAFKA_JVM_FLAGS, "kafka.Kafka", config), broker.port());
        return broker;
    }

    static Endpoint startNats(Scratch scratch) throws Exception {
        Endpoint endpoint = freeEndpoint();
        String port = String.valueOf(endpoint.port());
        String store = scratch.resolve("nats").toString();
        scratch.serve(
                Program.NATS.with("--jetstream", "--addr", Endpoint.HOST, "--port", port, "--store_dir", store),
                endpoint.port());
        return endpoint;
    }

    static Endpoint startRabbitMq(Scratch scratch) throws Exception {
        Endpoint endpoint = freeEndpoint();
        ProcessBuilder rabbit = new ProcessBuilder(
                "scripts/rabbitmq",
                scratch.resolve("rabbitmq").toString(),
                String.valueOf(endpoint.port()),
                String.valueOf(Scratch.freePort()),
                String.valueOf(Scratch.freePort()));
        scratch.serve(rabbit, endpoint.port());
        return endpoint;
    }

    private static String kafkaConfig(Endpoint broker, Path data) throws IOException {
        return """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            auto.create.topics.enable=false
            socket.send.buffer.bytes=-1
            socket.receive.buffer.bytes=-1
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            share.coordinator.state.topic.replication.factor=1
            share.coordinator.state.topic.min.isr=1
            share.coordinator.state.topic.num.partitions=1
            group.share.partition.max.record.locks=%4$s
            group.share.max.partition.max.record.locks=%4$s
            # These shorten only the untimed waits: for a share group's assignment, and for a deleted topic's space.
            group.share.heartbeat.interval.ms=500
            group.share.min.heartbeat.interval.ms=500
            group.share.assignment.interval.ms=0
            log.initial.task.delay.ms=100
            log.segment.delete.delay.ms=100
            """.formatted(broker.address(), freeEndpoint().address(), data, Driver.WINDOW);
    }

    private static ProcessBuilder kafka(List<String> flags, String... mainAndArguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(Scratch.JAVA, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        command.addAll(flags);
        command.addAll(List.of("-cp", Files.readString(Path.of("bench/kafka/target/classpath"))));
        command.addAll(List.of(mainAndArguments));
        return new ProcessBuilder(command);
    }

    private static Endpoint freeEndpoint() throws IOException {
        return new Endpoint(Scratch.freePort(), "");
    }
}
