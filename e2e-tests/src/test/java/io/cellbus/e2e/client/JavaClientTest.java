package io.cellbus.e2e.client;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.client.Cellbus;
import io.cellbus.client.ConsumerOptions;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import io.cellbus.client.Received;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.TcpProxy;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JavaClientTest extends SharedCellTest {
    private final Queue<Received> handled = new ConcurrentLinkedQueue<>();

    @AutoClose
    Cellbus client;

    @BeforeEach
    void connect() {
        api.createTopic("t", 1);
        client = api.client();
    }

    @ParameterizedTest
    @EnumSource
    void messagesComeBackAsTheyWereSent(Codec codec) {
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
        List<Message> sent = List.of(
                Message.json("{\"n\": 9007199254740993}")
                        .withId("i")
                        .withSubject("eu.paid")
                        .withHeader("h", "🌋"),
                Message.text("compressible ".repeat(100)).withKey(ByteString.fromHex("ff00")),
                Message.bytes(Bodies.noise(1, 16 * Limits.MIB)),
                Message.bytes(new byte[0]));
        resultOf(client.publisher("t", PublisherOptions.defaults().withCodec(codec))
                .publishAll(sent));

        resultOf(client.consume("s", ConsumerOptions.defaults().withStopAfter(sent.size()), handled::add)
                .done());
        assertThat(handled).extracting(Received::message).isEqualTo(sent);
        assertThat(api.lag("s")).isZero();
    }

    @Test
    void aReplyLostAfterTheCommitLeavesOneCopy() throws IOException {
        try (TcpProxy proxy = new TcpProxy(URI.create(api.url()).getPort());
                Cellbus behind = api.via(proxy.url()).client()) {
            Publisher publisher = behind.publisher("t");
            publisher.publishAndWait(Message.text("first"));
            proxy.holdReplies();
            CompletableFuture<Receipt> receipt = publisher.publish(Message.text("second"));
            await("the commit").until(() -> api.count("t") == 2);
            assertThat(receipt).isNotDone();

            proxy.cut();
            proxy.restore();
            assertThat(resultOf(receipt).offset()).isEqualTo(1);
            publisher.publishAndWait(Message.text("third"));
        }
        assertThat(api.readTexts("t")).containsExactly("first", "second", "third");
    }

    @Test
    void aConsumerKeepsItsLeaseWhileTheHandlerWorks() {
        api.subscribe("s", "t", Map.of("ackTimeout", "3s", "minBackoff", "0.01s"));
        api.publishTexts("t", List.of("slow"));
        CompletableFuture<Boolean> finish = new CompletableFuture<>();
        client.consume("s", ConsumerOptions.defaults().withConcurrency(2), received -> {
            handled.add(received);
            resultOf(finish);
        });
        await("the delivery").until(() -> !handled.isEmpty());

        assertThat(api.pull("s", 1, "5s")).isEmpty();
        finish.complete(true);
        await("the ack").until(() -> api.lag("s") == 0);
        assertThat(handled).extracting(Received::attempt).containsExactly(1);
    }

    @Test
    void aThrowingHandlerRetriesInOrderAndThenDeadLetters() {
        api.subscribe("s", "t", Map.of("order", "KEY", "maxAttempts", 3, "minBackoff", "0.01s"));
        api.publish("t", List.of(keyed("k", "poison"), keyed("k", "next")));
        client.consume("s", received -> {
            handled.add(received);
            if (received.offset() == 0) {
                throw new IllegalStateException("cannot parse it");
            }
        });
        await("the ack").until(() -> api.lag("s") == 0);

        assertThat(handled)
                .map(received -> received.message().payloadText() + received.attempt())
                .containsExactly("poison1", "poison2", "poison3", "next1");
        assertThat(api.read("t:dead:s", 0).getFirst().headers().get("cellbus-dead-error"))
                .contains("cannot parse it");
    }

    @Test
    void slowConsumersKeepEachKeyInOrderWhileOneKeyIsStuck() {
        api.subscribe("s", "t", Map.of("order", "KEY"));
        api.publish(
                "t",
                IntStream.range(0, 120)
                        .mapToObj(n -> keyed("k" + n % 6, Integer.toString(n / 6)))
                        .toList());
        CompletableFuture<Boolean> unstick = new CompletableFuture<>();
        for (int consumer = 0; consumer < 3; consumer++) {
            client.consume("s", ConsumerOptions.defaults().withMaxMessages(1), received -> {
                if (received.offset() == 0) {
                    resultOf(unstick);
                }
                Thread.sleep(Duration.ofMillis(received.offset() % 3));
                handled.add(received);
            });
        }
        await("the other keys").until(() -> api.lag("s") == 20);
        assertThat(textsByKey()).hasSize(5).doesNotContainKey("k0");

        unstick.complete(true);
        await("the stuck key").until(() -> api.lag("s") == 0);
        assertThat(textsByKey().values()).hasSize(6).containsOnly(numbers(0, 20));
    }

    @Test
    void aReaderFollowsTheLogFromInsideABatch() {
        api.publishTexts("t", numbers(0, 5));
        try (var reader = client.reader("t", 0, 3)) {
            api.publishTexts("t", numbers(5, 8));
            await("the log").until(() -> handled.addAll(reader.poll(Duration.ofSeconds(1))) && handled.size() >= 5);
        }
        assertThat(handled).map(received -> received.message().payloadText()).isEqualTo(numbers(3, 8));
    }

    private Map<String, List<String>> textsByKey() {
        return handled.stream()
                .map(Received::message)
                .collect(Collectors.groupingBy(
                        message -> message.key().toStringUtf8(),
                        Collectors.mapping(Message::payloadText, Collectors.toList())));
    }
}
