package io.cellbus.e2e.client;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.client.Cellbus;
import io.cellbus.client.DurableAppender;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.TcpProxy;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DurableAppenderTest extends SharedCellTest {
    private static Batch batch(long sequence, int from, int until) {
        BatchBuilder batch = new BatchBuilder(0);
        for (int n = from; n < until; n++) {
            Message message = Message.text("" + n);
            batch.add(n % 10 == 0 ? message : message.withKey("" + n));
        }
        return batch.build(Codec.LZ4, Producer.durable(42, sequence));
    }

    @Test
    void storesEachMessageOnceThroughRepeatsAndGrowth() {
        api.createTopic("t", 2);
        List<Batch> batches = List.of(batch(0, 0, 50), batch(1, 50, 100), batch(5, 100, 150));
        List<Integer> growth = List.of(3, 7, 8);

        for (int round = 0; round < batches.size(); round++) {
            try (Cellbus cellbus = api.client()) {
                DurableAppender appender = cellbus.durableAppender("t");
                batches.subList(0, round + 1).forEach(batch -> appender.append(batch, 2));
            }
            ok(api.put("/topics/t", Map.of("partitions", growth.get(round))));
        }

        assertThat(IntStream.range(0, 8).boxed().flatMap(partition -> Seen.texts(api.read("t", partition)).stream()))
                .containsExactlyInAnyOrderElementsOf(Bodies.numbers(0, 150));
    }

    @Test
    void sendsAgainWhenTheAnswerIsLost() throws IOException {
        api.createTopic("answered", 1);
        try (TcpProxy proxy = new TcpProxy(URI.create(api.url()).getPort());
                Cellbus cellbus = api.via(proxy.url()).client()) {
            proxy.cutAt("answered", true);
            CompletableFuture<Void> appended = CompletableFuture.runAsync(
                    () -> cellbus.durableAppender("answered").append(batch(0, 0, 5), 1));
            await("the cut").until(() -> proxy.isCut() && api.count("answered") == 5);
            proxy.restore();
            Eventually.resultOf(appended);
        }

        assertThat(api.readTexts("answered")).isEqualTo(Bodies.numbers(0, 5));
    }

    @Test
    void aLaterSchemaRefusesOnlyWhatIsNotStored() {
        api.createTopic("t", 1);
        try (Cellbus cellbus = api.client()) {
            DurableAppender appender = cellbus.durableAppender("t");
            appender.append(batch(0, 0, 5), 1);
            ok(api.put("/schemas/object", Map.of("type", "JSON_SCHEMA", "definition", "{\"type\": \"object\"}")));
            ok(api.put("/topics/t", Map.of("schema", "object")));

            appender.append(batch(0, 0, 5), 1);
            assertThatThrownBy(() -> appender.append(batch(1, 5, 10), 1))
                    .matches(failure -> CellbusException.is(failure, Reason.SCHEMA_VIOLATION));
        }

        assertThat(api.count("t")).isEqualTo(5);
    }
}
