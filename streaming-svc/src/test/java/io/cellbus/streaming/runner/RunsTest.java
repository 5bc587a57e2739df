package io.cellbus.streaming.runner;

import static io.cellbus.streaming.runner.World.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunsTest {
    private final World world = new World(1);

    private static Message padded(String key, int value, int bytes) {
        return Message.json("{\"k\":\"%s\",\"v\":%d,\"pad\":\"%s\"}".formatted(key, value, "x".repeat(bytes)))
                .withKey(key);
    }

    @Test
    void changedStatelessSqlGoesOnFromItsPlaceAndReadsItsTableAgain() {
        world.publish("t", 0, row("x", 7, 0));
        world.publish("a", 0, row("x", 1, 0));
        world.save("SELECT a.v FROM a JOIN t ON a.k = t.k", false);
        world.passSeconds(2);
        world.save("SELECT a.v + t.v AS v FROM a JOIN t ON a.k = t.k", true);
        world.publish("a", 0, row("x", 2, 0));
        world.passSeconds(2);
        assertThat(world.output()).containsExactly("{\"v\":1}", "{\"v\":9}");
        assertThat(world.status().getWritten()).isEqualTo(2);
    }

    @Test
    void onlyPlansThatRememberNoRowOfAStreamGoOn() {
        Plan plain = world.plan("SELECT v FROM a");
        assertThat(Continuity.allows(
                        plain, world.plan("SELECT t.v FROM a JOIN t ON a.k = t.k UNION ALL SELECT v FROM b")))
                .isTrue();
        for (String sql : List.of(
                "SELECT k, COUNT(*) AS n FROM a GROUP BY k",
                "SELECT a.v FROM a JOIN b ON a.k = b.k",
                "SELECT v FROM a UNION ALL SELECT 1",
                "SELECT v FROM t")) {
            assertThat(Continuity.allows(plain, world.plan(sql))).as(sql).isFalse();
        }
    }

    @Test
    void aNewRunDeletesTheKeysOfTheLastOneAndNoOthers() {
        world.publish("a", 0, row("x", 1, 0), row("y", 2, 0), row("x", 3, 0));
        world.save("SELECT k, SUM(v) AS v FROM a GROUP BY k", false);
        world.passSeconds(2);
        world.publish("out", 0, Message.json("1").withKey("foreign"));
        world.save("SELECT k, SUM(v) AS v FROM a WHERE k = 'y' GROUP BY k", false);
        world.passSeconds(2);
        Map<String, String> compacted = new HashMap<>();
        for (Message message : world.messagesIn("out")) {
            compacted.compute(
                    Objects.requireNonNull(message.key()).toStringUtf8(),
                    (key, earlier) -> message.tombstone() ? null : message.payloadText());
        }
        assertThat(compacted).isEqualTo(Map.of("foreign", "1", "y", "{\"k\":\"y\",\"v\":2}"));
    }

    @Test
    void outputWaitsForATopicThatWasDeleted() {
        world.topics.topics.remove("out");
        world.publish("a", 0, row("x", 1, 0));
        world.save("SELECT v FROM a", false);
        world.passSeconds(5);
        assertThat(world.status().getLastError()).contains("\"out\" has been deleted");
        assertThat(world.status().getLag()).isOne();
        world.topics.topic("out");
        world.passSeconds(5);
        assertThat(world.output()).containsExactly("{\"v\":1}");
        assertThat(world.status().getLastError()).isEmpty();
    }

    @Test
    void aChunkThatFansOutIsTriedAgainInSmallerOnes() {
        world.publish("t", 0, padded("x", 0, 100 * Limits.KIB));
        world.topics.publish(
                "a",
                0,
                IntStream.range(0, 400).mapToObj(value -> row("x", value, 0)).toList());
        world.save("SELECT a.v, t.pad FROM a JOIN t ON a.k = t.k", false);
        world.passSeconds(2);
        assertThat(world.overflows).isOne();
        assertThat(world.messagesIn("out").stream()
                        .map(message ->
                                message.payload().substring(0, 9).toStringUtf8().split("[:,]", -1)[1]))
                .containsExactlyElementsOf(
                        IntStream.range(0, 400).mapToObj(Integer::toString).toList());
    }

    @Test
    void aLargeStateIsStagedInPiecesAndDamageToOneIsFound() {
        world.topics.publish(
                "t",
                0,
                IntStream.range(0, 200)
                        .mapToObj(value -> padded("k" + value, value, 40_000))
                        .toList());
        world.save("SELECT t.v, t.pad FROM a JOIN t ON a.k = t.k", false);
        world.passSeconds(2);
        assertThat(world.store.stagings).isPositive();
        world.crash();
        world.publish("a", 0, row("k199", 0, 0));
        world.passSeconds(2);
        assertThat(world.output())
                .singleElement()
                .asString()
                .startsWith("{\"v\":199,")
                .hasSizeGreaterThan(40_000);

        world.crash();
        Region data = world.store.pieces.first().data();
        data.array()[data.end() - 1]++;
        assertThatThrownBy(() -> world.passSeconds(1)).hasMessageContaining("The checkpoint is damaged");
    }
}
