package io.cellbus.e2e.command;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.Message;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.ReadRequest;
import io.cellbus.api.v1.ReadResponse;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LogReader;
import io.cellbus.client.Publisher;
import io.cellbus.client.Received;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.tiering.HurriedTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers by offset, over gaps and growths. */
class ReplayTest extends HurriedTest {
    private static final int KEYS = 20;

    private static List<Received> readToTheEnd(LogReader reader) {
        List<Received> all = new ArrayList<>();
        await("the end").until(() -> {
            all.addAll(reader.poll(Duration.ofMillis(100)));
            return reader.position() >= reader.endOffset();
        });
        return all;
    }

    @Test
    void gapsAtTheStartInTheMiddleAndAtTheEndAreNoLoss() {
        ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0.2s")));
        try (Cellbus client = api.client()) {
            resultOf(client.publisher("t")
                    .publishAll(List.of(
                            Message.text("0").withKey("a"),
                            Message.text("1").withKey("b"),
                            Message.text("2").withKey("c"),
                            Message.text("3").withKey("a"),
                            Message.text("4").withKey("d"),
                            Message.tombstone("c"))));
            cellbus("publish", "t", "--tombstone", "--key", "d").as(api).succeeds();
            cell.awaitOffload();
            ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0.1s")));
            await("the compaction")
                    .until(() ->
                            ok(api.get("/topics/t/messages")).path("messages").size() == 2);

            LogReader reader = client.reader("t", 0, 0);
            assertThat(readToTheEnd(reader)).map(Received::offset).containsExactly(1L, 3L);
            assertThat(reader.lost()).isZero();
            assertThat(readToTheEnd(client.reader("t", 0, 2)))
                    .map(Received::offset)
                    .containsExactly(3L);
        }
        assertThat(cellbus("consume", "t").as(api).succeeds().lines()).containsExactly("1", "3");
        JsonNode page = ok(api.get("/topics/t/messages?offset=4"));
        assertThat(page.path("messages")).isEmpty();
        assertThat(page.path("nextOffset").asLong()).isEqualTo(7);
        assertThat(page.path("lost").textValue()).isEqualTo("0");
    }

    @Test
    void everyReaderIsToldWhatRetentionTookFromIt() {
        ok(api.put("/topics/t", Map.of("retention", "0.1s")));
        api.publishTexts("t", numbers(0, 10));
        await("the expiry")
                .until(() -> ok(api.get("/topics/t/messages")).path("lost").asLong() == 10);
        ok(api.put("/topics/t", Map.of("retention", "0s")));
        api.publishTexts("t", List.of("10"));

        try (Cellbus client = api.client()) {
            LogReader behind = client.reader("t", 0, 3);
            LogReader fromTheOldest = client.reader("t", 0);
            assertThat(readToTheEnd(behind)).map(Received::offset).containsExactly(10L);
            assertThat(readToTheEnd(fromTheOldest)).map(Received::offset).containsExactly(10L);
            assertThat(behind.lost()).isEqualTo(7);
            assertThat(fromTheOldest.lost()).isZero();
            ReadResponse read = client.callAndWait(
                    TopicRpcs.READ,
                    ReadRequest.newBuilder()
                            .setWorkspace(api.workspace())
                            .setTopic("t")
                            .setOffset(4)
                            .build());
            assertThat(read.getLost()).isEqualTo(6);
            assertThat(read.getNextOffset()).isEqualTo(11);
        }
    }

    @Test
    void consumeGivesEachKeyInOrderWhetherTheTopicGrewBeforeOrMeanwhile() {
        int rounds = 30;
        api.createTopic("t", 3);
        try (Cellbus client = api.client()) {
            Publisher publisher = client.publisher("t");
            Future<String> following =
                    Concurrently.start(() -> cellbus("consume", "t", "--follow", "--max", rounds * KEYS)
                            .as(api)
                            .succeeds());
            for (int round = 0; round < rounds; round++) {
                for (int key = 0; key < KEYS; key++) {
                    var _ = publisher.publish(Message.text(key + " " + round).withKey("k" + key));
                }
                if (round % 3 == 2) {
                    api.createTopic("t", 4 + round / 3);
                }
                // It spreads the growths over the command's start.
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(80));
            }
            publisher.flush();

            for (String printed :
                    List.of(resultOf(following), cellbus("consume", "t").as(api).succeeds())) {
                Map<String, List<String>> roundsByKey = printed.lines()
                        .map(line -> line.split(" ", -1))
                        .collect(Collectors.groupingBy(
                                words -> words[0], Collectors.mapping(words -> words[1], Collectors.toList())));
                assertThat(roundsByKey.values()).hasSize(KEYS).containsOnly(numbers(0, rounds));
            }
        }
    }

    @Test
    void theClientAndTheCommandLineSendDelaysAndTimesToLive(@TempDir Path directory) throws IOException {
        Instant before = Instant.now().minusSeconds(1);
        cellbus("publish", "t", Files.writeString(directory.resolve("input"), "1\n"), "--delay", "1h", "--ttl", "90s")
                .as(api)
                .succeeds();
        try (Cellbus client = api.client()) {
            client.publisher("t")
                    .publishAndWait(
                            Message.json("2").withDelay(Duration.ofHours(1)).withTtl(Duration.ofSeconds(90)));
        }

        assertThat(api.read("t", 0)).hasSize(2).allSatisfy(seen -> {
            Instant due = Instant.parse(seen.deliverTime());
            assertThat(due.minus(Duration.ofHours(1))).isBetween(before, Instant.now());
            assertThat(Instant.parse(seen.expireTime())).isEqualTo(due.plusSeconds(90));
        });
    }
}
