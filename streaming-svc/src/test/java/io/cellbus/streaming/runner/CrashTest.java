package io.cellbus.streaming.runner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.v1.QueryStatus;
import io.cellbus.streaming.checkpoint.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CrashTest {
    private static final List<String> QUERIES = List.of(
            "SELECT k, v FROM a WHERE MOD(v, 3) > 0",
            """
            SELECT k, window_start, COUNT(*) AS n, SUM(v) AS v
            FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end
            """,
            "SELECT k, COUNT(*) AS n, SUM(v) AS v FROM a GROUP BY k",
            """
            SELECT a.k, a.v, b.v AS other FROM a LEFT JOIN b
            ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '3' SECOND AND a.ts + INTERVAL '3' SECOND
            """);

    @Property(tries = 60, seed = "11")
    void crashesAndLostAnswersChangeNothingInTheOutput(@ForAll long seed) {
        String sql = QUERIES.get(Math.floorMod(seed, QUERIES.size()));
        World calm = run(seed, sql, false);
        World disturbed = run(seed, sql, true);

        assertThat(calm.output()).isNotEmpty();
        for (String topic : List.of("out", "out:rejected:q", "a:rejected:q", "b:rejected:q")) {
            assertThat(byKey(disturbed, topic)).as(topic).isEqualTo(byKey(calm, topic));
        }
        QueryStatus.Builder status = disturbed.status();
        assertThat(status.getLag()).isZero();
        assertThat(status.getWritten()).isEqualTo(disturbed.output().size());
        assertThat(status.getRead()).isEqualTo(calm.status().getRead());
        assertThat(status.getFaults()).isEqualTo(calm.status().getFaults());
        assertThat(status.getLastError()).isEmpty();
        assertThat(disturbed.store.pieces).noneMatch(Piece::output);
    }

    /** Only the upserts of one key have an order. */
    private static Map<String, List<String>> byKey(World world, String topic) {
        Map<String, List<String>> grouped = new TreeMap<>();
        for (Message message : world.messagesIn(topic)) {
            String key =
                    message.key() != null && topic.equals("out") ? message.key().toStringUtf8() : message.payloadText();
            grouped.computeIfAbsent(key, first -> new ArrayList<>()).add(message.payloadText());
        }
        return grouped;
    }

    /** The input depends on the seed alone. */
    private static World run(long seed, String sql, boolean disturbed) {
        Random script = new Random(seed);
        World world = new World(seed + 1);
        world.topics.topic("a").withPartitions(1 + script.nextInt(3));
        world.topics.topic("out").refuses = message -> message.payloadText().contains("\"v\":17");
        world.topics.faulty = disturbed;
        world.save(sql, false);
        for (int second = 0; second < 60; second++) {
            String topic = script.nextInt(3) == 0 ? "b" : "a";
            if (script.nextInt(25) == 0) {
                world.topics.topic(topic).grow();
            }
            publishSome(world, topic, second, script);
            for (int turns = disturbed ? world.random.nextInt(60) : 0; turns > 0; turns--) {
                disturb(world);
            }
        }
        for (String topic : List.of("a", "b")) {
            for (int partition = 0;
                    partition < world.topics.topic(topic).partitions.size();
                    partition++) {
                world.publish(topic, partition, World.row("end" + topic + partition, 1, 1000));
            }
        }
        world.topics.faulty = false;
        world.passSeconds(15);
        return world;
    }

    private static void publishSome(World world, String topic, int second, Random script) {
        ListMultimap<Integer, Message> dealt = ArrayListMultimap.create();
        for (int left = script.nextInt(12); left > 0; left--) {
            int delay = script.nextInt(15) == 0 ? 30 : script.nextInt(4);
            Message message = script.nextInt(40) == 0
                    ? Message.text("not JSON " + second).withKey("k0")
                    : World.row("k" + script.nextInt(6), script.nextInt(20), second - delay);
            dealt.put(
                    Partitioner.partitionOf(
                            message, world.topics.topic(topic).partitions.size()),
                    message);
        }
        dealt.keySet().forEach(partition -> world.topics.publish(topic, partition, dealt.get(partition)));
    }

    private static void disturb(World world) {
        int choice = world.random.nextInt(400);
        if (choice < 8) {
            world.crash();
        } else if (choice == 8) {
            world.topics.topic("out").grow();
        } else if (choice < 16) {
            world.skipSeconds(1);
        } else if (choice < 70) {
            world.store.finishCommit(true);
        } else if (choice < 250) {
            world.topics.serveOne();
        } else {
            world.stepQuery();
        }
    }
}
