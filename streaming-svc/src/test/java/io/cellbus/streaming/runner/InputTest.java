package io.cellbus.streaming.runner;

import static io.cellbus.streaming.runner.World.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.v1.QueryInput;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputTest {
    private static final String COUNTS = """
            SELECT COUNT(*) AS n FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
            GROUP BY window_start, window_end
            """;

    private final World world = new World(1);

    private void count(int partitions) {
        world.idleSeconds = 30;
        world.topics.topic("a").withPartitions(partitions);
        world.save(COUNTS, false);
        world.passSeconds(1);
    }

    @Test
    void aWindowClosesAfterTheIdleTimeoutAndNotBefore() {
        count(2);
        world.publish("a", 0, row("x", 1, 1), row("x", 1, 2), row("x", 1, 3), row("x", 1, 4));
        world.passSeconds(29);
        assertThat(world.output()).isEmpty();
        world.passSeconds(3);
        assertThat(world.output()).containsExactly("{\"n\":4}");
        assertThat(world.status().getInputsList()).hasSize(2).allMatch(QueryInput::getIdle);
    }

    @Test
    void anIdleQueryOnlyRenewsItsLongPolls() {
        count(1);
        world.passSeconds(40);
        long sequence = world.store.checkpoint.getSequence();
        world.topics.calls = 0;
        world.passSeconds(600);
        assertThat(world.topics.calls).isLessThanOrEqualTo(20);
        assertThat(world.store.checkpoint.getSequence()).isEqualTo(sequence);
    }

    @Test
    void anIdlePartitionThatHasUnreadRowsHoldsTheOthersBack() {
        count(2);
        world.passSeconds(60);
        world.topics.topic("a").partitions.get(1).slow = true;
        world.publish("a", 1, row("y", 1, 1));
        world.publish("a", 0, row("x", 1, 2), row("x", 1, 600));
        world.passSeconds(300);
        assertThat(world.output()).isEmpty();

        world.topics.topic("a").partitions.get(1).slow = false;
        world.passSeconds(35);
        assertThat(world.output()).containsExactly("{\"n\":2}", "{\"n\":1}");
    }

    @Test
    void neitherAnOutageNorARestartCountsAsSilence() {
        count(1);
        world.publish("a", 0, row("x", 1, 1));
        world.passSeconds(20);
        world.topics.down = true;
        world.passSeconds(100);
        assertThat(world.store.checkpoint.getLastError()).isEqualTo("No answer.");
        world.topics.down = false;
        world.passSeconds(20);
        world.publish("a", 0, row("x", 1, 2));
        world.passSeconds(20);
        world.crash();
        world.skipSeconds(100);
        world.passSeconds(20);
        world.publish("a", 0, row("x", 1, 3));
        world.passSeconds(35);
        assertThat(world.output()).containsExactly("{\"n\":3}");
        assertThat(world.store.checkpoint.getLastError()).isEmpty();
    }

    @Test
    void aBackfillDoesNotWaitForPartitionsThatFellSilentLongAgo() {
        world.topics.topic("a").withPartitions(3);
        world.publish("a", 0, row("x", 1, 1));
        world.publish("a", 1, row("y", 1, 2), row("y", 1, 600));
        world.skipSeconds(3600);
        count(3);
        assertThat(world.output()).containsExactly("{\"n\":2}", "{\"n\":1}");
    }

    @Test
    void aRowMeetsEveryChangeOfATableThatWasPublishedBeforeIt() {
        world.save("SELECT t.v FROM a JOIN t ON a.k = t.k", false);
        for (int value = 0; value < 3; value++) {
            world.topics.topic("t").partitions.getFirst().slow = true;
            world.publish("t", 0, row("x", value, 0));
            world.publish("a", 0, row("x", 0, 0));
            world.passSeconds(2);
            world.topics.topic("t").partitions.getFirst().slow = false;
            world.passSeconds(2);
        }
        assertThat(world.output()).containsExactly("{\"v\":0}", "{\"v\":1}", "{\"v\":2}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT t.v FROM a JOIN t ON a.k = t.k",
                "SELECT b.v FROM a JOIN b ON a.k = b.k AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '1' HOUR"
            })
    void aTopicThatGoesFirstAndNeverRestsHoldsUpNoOther(String sql) {
        String busy = sql.contains("JOIN t") ? "t" : "b";
        world.publish(busy, 0, row("x", 7, 0));
        world.publish("a", 0, row("y", 0, 600));
        world.save(sql, false);
        world.passSeconds(1);
        AtomicInteger surveys = new AtomicInteger();
        world.topics.beforeSurvey = topic -> {
            if (topic.equals(busy) && world.output().isEmpty() && surveys.incrementAndGet() < 100) {
                world.publish(busy, 0, row("z", 0, 0));
            }
        };
        world.publish(busy, 0, row("z", 0, 0));
        world.publish("a", 0, row("x", 0, 601));
        world.passSeconds(1);

        assertThat(world.output()).containsExactly("{\"v\":7}");
        assertThat(surveys).hasValueLessThan(20);
    }

    @Test
    void onlyWhatWasRemovedAfterTheStartIsLost() {
        ModelTopics.Partition log = world.topics.topic("a").partitions.getFirst();
        world.publish("a", 0, row("x", 0, 0));
        log.start = 1;
        world.save("SELECT v FROM a", false);
        world.passSeconds(2);
        world.crash();
        world.publish("a", 0, row("x", 1, 0), row("x", 2, 0));
        world.publish("a", 0, row("x", 3, 0));
        log.start = 3;
        world.passSeconds(2);
        assertThat(world.output()).containsExactly("{\"v\":3}");
        assertThat(world.status().getFaults().getLost()).isEqualTo(2);
    }

    @Test
    void aTopicThatWasReplacedOrLostItsTailStopsTheQuery() {
        world.publish("a", 0, row("x", 0, 0));
        world.save("SELECT v FROM a", false);
        world.passSeconds(2);
        world.crash();
        world.topics.topic("a").partitions.getFirst().end = 0;
        assertThatThrownBy(() -> world.passSeconds(1)).hasMessageContaining("\"a\" lacks messages that were read");
        world.crash();
        world.topics.topic("a").incarnation++;
        assertThatThrownBy(() -> world.passSeconds(1)).hasMessageContaining("\"a\" was deleted and made again");
    }
}
