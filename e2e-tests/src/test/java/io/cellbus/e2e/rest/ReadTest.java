package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest extends SharedCellTest {
    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @Test
    void aReadStartsInsideABatchAndMovesNoCursor() {
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", numbers(0, 80));
        api.publishTexts("t", numbers(80, 150));

        assertThat(page("partition=0").findValuesAsText("text")).isEqualTo(numbers(0, 100));
        JsonNode page = page("partition=0&offset=78&limit=4");
        assertThat(page.findValuesAsText("text")).isEqualTo(numbers(78, 82));
        assertThat(page.path("nextOffset").textValue()).isEqualTo("82");
        assertThat(page.path("endOffset").textValue()).isEqualTo("150");
        assertThat(page("offset=150").path("messages")).isEmpty();
        assertThat(api.lag("s")).isEqualTo(150);
    }

    @Test
    void aReadWaitsForTheNextMessage() {
        Future<JsonNode> waiting = Concurrently.start(() -> page("offset=0&wait=60s"));
        assertThat(page("offset=0&wait=0.2s").path("messages")).isEmpty();
        api.publishTexts("t", List.of("awaited"));
        assertThat(resultOf(waiting).findValuesAsText("text")).containsExactly("awaited");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2000})
    void aTinyByteLimitCausesNoGapOrStall(int maxBytes) {
        int[] sizes = {0, 1, 300_000, 10, 1999, 5, 5, 70_000, 3};
        List<String> sent = IntStream.range(0, 20)
                .mapToObj(n -> Bodies.noiseText(n, sizes[n % sizes.length]))
                .toList();
        Lists.partition(sent, 4).forEach(batch -> api.publishTexts("t", batch));
        api.subscribe("s", "t", Map.of("order", "PARTITION"));

        List<String> read = new ArrayList<>();
        while (read.size() < sent.size()) {
            read.addAll(Seen.texts(within(maxBytes, page("offset=" + read.size() + "&maxBytes=" + maxBytes))));
        }
        List<String> pulled = new ArrayList<>();
        while (pulled.size() < sent.size()) {
            List<Seen> messages =
                    within(maxBytes, ok(api.call("s", "pull", Map.of("maxBytes", maxBytes, "wait", "60s"))));
            api.ack("s", messages);
            pulled.addAll(Seen.texts(messages));
        }
        assertThat(read).isEqualTo(sent);
        assertThat(pulled).isEqualTo(sent);
    }

    private static List<Seen> within(int maxBytes, JsonNode reply) {
        List<Seen> messages = Bodies.listOf(reply.path("messages"), Seen.class);
        assertThat(messages).isNotEmpty();
        if (messages.size() > 1) {
            assertThat(messages.stream().mapToInt(seen -> seen.text().length()).sum())
                    .isLessThanOrEqualTo(maxBytes);
        }
        return messages;
    }

    private JsonNode page(String query) {
        return ok(api.get("/topics/t/messages?" + query));
    }
}
