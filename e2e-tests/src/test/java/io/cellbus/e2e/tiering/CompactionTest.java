package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A compacted topic keeps each key's latest message, at its offset. */
class CompactionTest extends HurriedTest {
    @BeforeEach
    void createTable() {
        ok(api.put("/topics/t", Map.of("compacted", true)));
    }

    private static Map<String, Object> tombstone(String key) {
        return Map.of("key", key, "tombstone", true);
    }

    private String latest(String key) {
        return ok(api.get("/topics/t/latest?key=" + key)).at("/messages/0/text").textValue();
    }

    @Test
    void lookupsAndWhatIsLeftMatchAModelAcrossTiers() {
        Random random = new Random(3);
        List<String> keys = numbers(0, 25);
        Map<String, String> values = new HashMap<>();
        Map<String, Long> offsets = new HashMap<>();
        for (int round = 0; round < 6; round++) {
            List<Map<String, Object>> messages = new ArrayList<>();
            for (int n = 0; n < 40; n++) {
                // Fewer keys change in each round, so that the latest values lie in every tier.
                String key = keys.get(random.nextInt(keys.size() - 4 * round));
                String value = random.nextInt(5) == 0
                        ? null
                        : Bodies.noiseText(random.nextLong(), 10 + random.nextInt(20_000));
                messages.add(value == null ? tombstone(key) : keyed(key, value));
                values.put(key, value);
                offsets.put(key, 40L * round + n);
            }
            api.publish("t", messages);
            if (round == 1) {
                cell.moveToCold(api, "t");
            }
            keys.forEach(key -> assertThat(latest(key)).as(key).isEqualTo(values.get(key)));
        }
        // A pass waits for enough new bytes, unless the topic's settings change.
        cell.awaitOffload();
        ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0s")));
        await("the compaction").until(() -> history("t").size() == offsets.size());

        assertThat(history("t", 0, 3)).hasSameSizeAs(offsets.keySet()).allSatisfy(seen -> {
            assertThat(seen.offset()).isEqualTo(offsets.get(seen.key()));
            assertThat(seen.text()).isEqualTo(values.get(seen.key()));
            assertThat(seen.tombstone()).isEqualTo(values.get(seen.key()) == null);
        });
        keys.forEach(key -> assertThat(latest(key)).as(key).isEqualTo(values.get(key)));
        assertThat(api.count("t")).isEqualTo(offsets.size());
    }

    @Test
    void messagesThatCompressToAlmostNothingStillMakeSegmentsOfBoundedSize() throws SQLException {
        Message[] same =
                Collections.nCopies(300_000, Message.text("v").withKey("k")).toArray(Message[]::new);
        BatchAppend.Builder batch = Batches.of("t", Codec.ZSTD, Producer.NONE, same);
        api.subscribe("hold", "t", Map.of());
        try (Barrier turn = new Barrier(cell.deployment, "BEFORE UPDATE ON pubsub.hot")) {
            for (int n = 0; n < 5; n++) {
                assertThat(Batches.append(api, batch).hasProblem()).isFalse();
            }
            turn.awaitArrival();
        }
        cell.awaitOffload();
        assertThat(cell.query("SELECT max(messages) FROM pubsub.segment")).containsExactly("600000");

        ok(api.delete("/subscriptions/hold"));
        ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0s")));
        await("the compaction").until(() -> api.count("t") == 1);
        assertThat(latest("k")).isEqualTo("v");
    }

    @Test
    void aTombstoneGoesAfterTheRetentionAndValuesStay() {
        api.publish("t", List.of(keyed("kept", "1"), keyed("deleted", "2")));
        cell.moveToCold(api, "t");
        api.publish("t", List.of(tombstone("deleted")));
        ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0.2s")));

        await("the tombstone to go").until(() -> history("t").size() == 1);
        assertThat(latest("kept")).isEqualTo("1");
        assertThat(latest("deleted")).isNull();
        assertThat(api.publish("t", List.of(keyed("new", "3"))).getFirst().offset())
                .isEqualTo(3);
    }

    @Test
    void aSubscriptionThatBeginsDuringAPassGetsTheTombstoneOfAValueThatItSaw() throws SQLException {
        api.subscribe("hold", "t", Map.of());
        api.publish("t", List.of(keyed("k", "value"), tombstone("k")));
        cell.awaitOffload();
        try (Barrier pass = new Barrier(cell.deployment, "BEFORE UPDATE OF changed ON pubsub.partition")) {

            ok(api.put("/topics/t", Map.of("compacted", true, "retention", "0.001s")));
            ok(api.delete("/subscriptions/hold"));
            pass.awaitArrival();
            api.subscribe("s", "t", Map.of("order", "PARTITION"));
            api.ack("s", api.take("s", 1));
        }
        await("the compaction").until(() -> history("t").size() < 2);
        assertThat(api.take("s", 1).getFirst().tombstone()).isTrue();
    }

    @Test
    void aSubscriptionGetsEveryValueAndALaterOneOnlyTheLatest() {
        api.subscribe("early", "t", Map.of("order", "PARTITION"));
        api.publish("t", numbers(0, 6).stream().map(n -> keyed("k", n)).toList());
        cell.moveToCold(api, "t");
        List<Seen> all = api.take("early", 6);
        assertThat(Seen.texts(all)).isEqualTo(numbers(0, 6));

        api.ack("early", all);
        await("the compaction").until(() -> history("t").size() == 1);
        api.subscribe("late", "t", Map.of());
        List<Seen> left = api.take("late", 1);
        assertThat(left.getFirst().offset()).isEqualTo(5);
        api.ack("late", left);
        assertThat(api.lag("late")).isZero();
    }

    @Test
    void whatCompactionCannotServeIsRefused() {
        api.createTopic("plain", 1);
        assertThat(refused(api.tryPublish("t", List.of(text("no key"))), Reason.INVALID_ARGUMENT))
                .contains("key");
        refused(api.get("/topics/plain/latest?key=k"), Reason.WRONG_STATE);
        refused(api.get("/topics/t/latest"), Reason.INVALID_ARGUMENT);
        refused(api.get("/topics/missing/latest?key=k"), Reason.NOT_FOUND);
        refused(api.put("/topics/t", Map.of("compacted", true, "maxBytes", 1)), Reason.INVALID_ARGUMENT);
        assertThat(api.put("/topics/plain", Map.of("compacted", true)).asString())
                .contains("compacted", "cannot");
        refused(api.granted("t", "PUBLISH").get("/topics/t/latest?key=k"), Reason.PERMISSION_DENIED);
    }
}
