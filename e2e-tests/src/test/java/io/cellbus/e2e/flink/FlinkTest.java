package io.cellbus.e2e.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LogReader;
import io.cellbus.client.Publisher;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test the one Flink of the run, and a token file for its workspace. */
@Tag("servers")
abstract class FlinkTest extends SharedCellTest {
    @TempDir
    Path directory;

    Cellbus cellbus;
    private Flink flink;

    @RegisterExtension
    final BeforeEachCallback start = context -> flink = context.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Flink.class, _ -> Flink.start(), Flink.class);

    private record Flink(Child process, String url) implements AutoCloseable {
        static Flink start() {
            Path module = Child.PROJECT.resolve("libs/flink");
            String port = Integer.toString(Child.freePort());
            try {
                String classPath = String.join(
                        File.pathSeparator,
                        Files.readString(module.resolve("runtime/target/classpath")),
                        module.resolve("target/cellbus-flink.jar").toString(),
                        FlinkTest.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .getPath());
                Child process = Child.start(
                        "flink",
                        Map.of(),
                        List.of(
                                Child.jdkTool("java"),
                                "-Xmx1500m",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-cp",
                                classPath,
                                FlinkTest.class.getPackageName() + ".FlinkServer",
                                port));
                process.awaitServing("http://127.0.0.1:" + port + "/");
                return new Flink(process, "http://127.0.0.1:" + port);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {
            process.close();
        }
    }

    @BeforeEach
    final void connect() {
        cellbus = api.client();
    }

    @AfterEach
    final void endsItsJobsAndLogsNoToken() {
        cellbus.close();
        run("");
        assertThat(flink.process.output()).doesNotContain(api.token());
    }

    /** A table's WITH clause, which may have further options. */
    final String on(String topic, String... options) throws IOException {
        Path token = Files.writeString(directory.resolve("token"), api.token() + "\n");
        return "WITH ('connector' = 'cellbus', 'topic' = '%s', 'url' = '%s', 'workspace' = '%s', 'token-file' = '%s'%s)"
                .formatted(
                        topic,
                        api.url(),
                        api.workspace(),
                        token,
                        Stream.of(options).map(option -> ", " + option).collect(Collectors.joining()));
    }

    /** Waits for the script's jobs. Returns the rows of its queries, less those that were taken back. */
    final List<String> run(String script) {
        List<String> rows = new ArrayList<>();
        for (String change : send("/", script, 200).lines().toList()) {
            if (change.startsWith("+")) {
                rows.add(change.substring(1));
            } else {
                assertThat(rows.remove(change.substring(1))).as(change).isTrue();
            }
        }
        return rows;
    }

    /** The script's jobs run until the next script. */
    final void start(String script) {
        send("/start", script, 200);
    }

    final String send(String path, String script, int status) {
        Response response = Caller.anonymous().body(script.getBytes(UTF_8)).post(flink.url + path);
        String text = new String(response.asByteArray(), UTF_8);
        assertThat(response.statusCode()).as(text).isEqualTo(status);
        return text;
    }

    final void publish(String topic, Stream<Message> messages) {
        try (Publisher publisher = cellbus.publisher(topic)) {
            publisher.publishAll(messages.toList()).join();
        }
    }

    final List<Message> read(String topic) {
        List<Message> messages = new ArrayList<>();
        for (int partition = 0; partition < cellbus.getTopic(topic).getPartitions(); partition++) {
            try (LogReader reader = cellbus.reader(topic, partition)) {
                while (reader.position() < reader.endOffset()) {
                    reader.poll(Duration.ofSeconds(1)).forEach(received -> messages.add(received.message()));
                }
            }
        }
        return messages;
    }
}
