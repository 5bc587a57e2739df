package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Which partition and offset a message gets, and when it gets none. */
class PlacementTest extends SharedCellTest {
    /** Known values of MurmurHash3 x86 32-bit with seed 0. */
    private static final Map<String, Long> HASHES = Map.of(
            "hello", 0x248bfa47L,
            "test", 0xba6bd213L,
            "Hello, world!", 0xc0363e43L,
            "The quick brown fox jumps over the lazy dog", 0x2e4ff723L);

    @Test
    void theKeyElseTheIdIsHashed() {
        api.createTopic("t", 13);
        HASHES.forEach((name, hash) -> assertThat(api.publish(
                        "t",
                        List.of(
                                keyed(name, "by key"),
                                identified(name, "by id"),
                                Map.of("key", name, "id", "another", "text", "the key wins"))))
                .extracting(Placed::partition)
                .containsOnly((int) (hash % 13)));
    }

    @Test
    void messagesWithNeitherAreSpread() {
        api.createTopic("t", 4);
        Set<Integer> used = new HashSet<>();
        for (int request = 0; request < 100 && used.size() < 4; request++) {
            used.add(api.publish("t", List.of(text("any"))).getFirst().partition());
        }
        assertThat(used).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void resultsAreInRequestOrderAcrossPartitions() {
        api.createTopic("t", 3);
        List<String> texts = numbers(0, 200);
        List<Placed> placed =
                api.publish("t", texts.stream().map(n -> keyed("k" + n, n)).toList());

        List<List<Seen>> log = List.of(api.read("t", 0), api.read("t", 1), api.read("t", 2));
        assertThat(placed)
                .map(at -> log.get(at.partition()).get((int) at.offset()).text())
                .isEqualTo(texts);
        assertThat(api.count("t")).isEqualTo(200);
    }

    @Test
    void aResultSpellsOutItsZeros() {
        api.createTopic("t", 1);
        assertThat(ok(api.tryPublish("t", List.of(text("first"))))
                        .at("/results/0")
                        .toString())
                .contains("\"partition\":0", "\"offset\":\"0\"", "\"duplicate\":false");
    }

    @Test
    void aRepeatedIdIsStoredOnceWithinAndAcrossRequests() {
        api.createTopic("t", 1);
        assertThat(api.publish("t", List.of(identified("a", "a1"), identified("a", "a2"), identified("b", "b1"))))
                .containsExactly(new Placed(0, 0, false), new Placed(0, 0, true), new Placed(0, 1, false));
        assertThat(api.publish("t", List.of(text("plain"), identified("b", "b2"), identified("c", "c1"))))
                .containsExactly(new Placed(0, 2, false), new Placed(0, 1, true), new Placed(0, 3, false));
        assertThat(api.publish("t", List.of(identified("a", "a3")))).containsExactly(new Placed(0, 0, true));
        assertThat(api.readTexts("t")).containsExactly("a1", "b1", "plain", "c1");
    }

    @Test
    void racingRepeatsOfAnIdAreStoredOnce() {
        api.createTopic("t", 1);
        List<?> messages = numbers(0, 50).stream().map(n -> identified(n, n)).toList();
        List<List<Placed>> results = Concurrently.run(8, _ -> api.publish("t", messages));

        assertThat(results.stream().flatMap(List::stream).filter(placed -> !placed.duplicate()))
                .hasSize(50);
        assertThat(api.readTexts("t")).isEqualTo(numbers(0, 50));
    }

    @Test
    void anIdIsForgottenWhenItsWindowEnds() {
        ok(api.put("/topics/t", Map.of("dedupWindow", "1s")));
        List<?> message = List.of(identified("a", "again"));
        api.publish("t", message);
        await("the window's end")
                .until(() -> !api.publish("t", message).getFirst().duplicate());

        List<Seen> copies = api.read("t", 0);
        assertThat(copies).hasSize(2);
        assertThat(Duration.between(copies.get(0).published(), copies.get(1).published()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aWindowOfZeroKeepsEveryRepeat() {
        ok(api.put("/topics/t", Map.of("dedupWindow", "0s")));
        api.publish("t", List.of(identified("a", "1"), identified("a", "2")));
        api.publish("t", List.of(identified("a", "3")));
        assertThat(api.readTexts("t")).containsExactly("1", "2", "3");
    }
}
