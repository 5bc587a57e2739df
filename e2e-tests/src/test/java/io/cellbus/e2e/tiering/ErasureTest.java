package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
import io.cellbus.api.Reason;
import io.cellbus.api.SideTopics;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Seen;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Erased bytes leave every table and every object, and their neighbours stay. */
class ErasureTest extends HurriedTest {
    private static final SplittableRandom SEEDS = new SplittableRandom(1);

    /** Noise, which compression leaves as it is, so that a search of the stored bytes can find it. */
    private record Secret(long seed, int size) {
        static Secret small() {
            return new Secret(SEEDS.nextLong(), 20 * Limits.KIB);
        }

        static Secret large() {
            return new Secret(SEEDS.nextLong(), Limits.MIB);
        }

        byte[] bytes() {
            return Bodies.noise(seed, size);
        }

        Map<String, Object> under(String key) {
            return Map.of("key", key, "base64", bytes());
        }
    }

    private boolean isStored(Secret secret) {
        return cell.storesAnywhere(Arrays.copyOfRange(secret.bytes(), 1000, 1032));
    }

    private void erase(String topic, Map<String, ?> what) {
        awaitDone(ok(api.post("/topics/" + topic + "/erase", what)).path("name").asText());
    }

    private static Message rejected(String text, long offset) {
        Map<String, String> headers = new HashMap<>();
        new Origin("t", 0, offset).addTo(headers, SideTopics.HEADER);
        return Message.text(text).withKey("ann").withHeaders(headers);
    }

    private void awaitDone(String erasure) {
        await("the erasure")
                .until(() -> ok(api.get("/erasures/" + erasure))
                        .path("state")
                        .asText()
                        .equals("DONE"));
    }

    @Test
    void aKeyLeavesEveryTierAndItsDeadLetters() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        List<Secret> secrets = List.of(Secret.small(), Secret.large(), Secret.small());
        api.publish("t", List.of(secrets.get(0).under("ann"), keyed("bob", "0")));
        api.nack("s", api.take("s", 1), Map.of());
        String deadLetters =
                ok(api.get("/subscriptions/s")).path("deadLetterTopic").asText();
        await("the dead letter")
                .until(() -> api.get("/topics/" + deadLetters).statusCode() == 200 && api.count(deadLetters) == 1);
        cell.moveToCold(api, "t");
        api.publish("t", List.of(secrets.get(1).under("ann"), keyed("bob", "1")));
        cell.awaitOffload();
        api.publish("t", List.of(keyed("bob", "2"), secrets.get(2).under("ann")));
        await("the secrets").until(() -> secrets.stream().allMatch(this::isStored));

        String erasure = ok(api.post("/topics/t/erase", Map.of("key", "ann")))
                .path("name")
                .asText();
        api.publish("t", List.of(keyed("ann", "later")));
        awaitDone(erasure);

        assertThat(secrets).noneMatch(this::isStored);
        assertThat(history("t")).extracting(Seen::offset).containsExactly(1L, 3L, 4L, 6L);
        assertThat(history(deadLetters)).isEmpty();
        assertThat(Seen.texts(api.take("s", 4))).containsExactly("0", "1", "2", "later");
    }

    @Test
    void aMessageThatIsSetAsideWhileItIsErasedLeavesNoCopy() throws SQLException {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        Secret secret = Secret.small();
        api.publish("t", List.of(secret.under("ann")));
        cell.awaitOffload();

        String erasure;
        try (Barrier rewrite =
                new Barrier(cell.deployment, "BEFORE UPDATE OF next_pass ON pubsub.erasure FOR EACH ROW")) {
            erasure = ok(api.post("/topics/t/erase", Map.of("key", "ann")))
                    .path("name")
                    .asText();
            rewrite.awaitArrival();
            api.publish("t", List.of(keyed("ann", "later")));
            api.nack("s", api.take("s", 2), Map.of());
            await("the dead letters").until(() -> api.count("t:dead:s") == 2);
            AsService query = AsService.beside(api);
            query.ensure("t:rejected:q");
            query.stores(AsService.batch("t:rejected:q", 1, 1, rejected("erased", 0), rejected("later", 1)));
        }
        awaitDone(erasure);

        assertThat(isStored(secret)).isFalse();
        assertThat(Seen.texts(history("t:dead:s"))).containsExactly("later");
        assertThat(Seen.texts(history("t:rejected:q"))).containsExactly("later");
    }

    @Test
    void whatIsBeforeAnOffsetGoesEvenFromTheMiddleOfABatch() {
        api.createTopic("t", 1);
        Secret erased = Secret.large();
        Secret kept = Secret.large();
        api.publish("t", List.of(erased.under("a"), keyed("b", "kept"), kept.under("c")));
        await("the secret").until(() -> isStored(erased));

        String erasure = ok(api.post("/topics/t/erase", Map.of("beforeOffset", 1)))
                .path("name")
                .asText();
        assertThat(history("t")).extracting(Seen::key).containsExactly("b", "c");
        awaitDone(erasure);

        assertThat(isStored(erased)).isFalse();
        assertThat(isStored(kept)).isTrue();
        assertThat(history("t")).extracting(Seen::key).containsExactly("b", "c");
        erase("t", Map.of("beforeOffset", 3));
        assertThat(isStored(kept)).isFalse();
    }

    @Test
    void aDeletedTopicLeavesTheObjectThatItShared() {
        api.createTopic("kept", 1);
        api.createTopic("gone", 1);
        api.subscribe("s", "gone", Map.of());
        Map<String, Secret> secrets = Map.of("kept", Secret.large(), "gone", Secret.large());
        AppendRequest.Builder together = AppendRequest.newBuilder().setWorkspace(api.workspace());
        secrets.forEach((topic, secret) ->
                together.addAppends(Batches.of(topic, Codec.NONE, Producer.NONE, Message.bytes(secret.bytes()))));
        secrets.keySet().forEach(topic -> api.publishTexts(topic, List.of("first")));
        Batches.appendAll(api, together.build());
        api.ack("s", api.take("s", 2));
        cell.awaitOffload();
        assertThat(Sets.intersection(cell.objectsOf(api, "gone"), cell.objectsOf(api, "kept")))
                .anyMatch(
                        name -> cell.deployment.objects().resolve(name).toFile().length() > 2 * Limits.MIB);

        ok(api.delete("/topics/gone"));
        JsonNode erasure = ok(api.get("/erasures")).at("/erasures/0");
        assertThat(erasure.path("topic").asText()).isEqualTo("gone");
        awaitDone(erasure.path("name").asText());

        assertThat(isStored(secrets.get("gone"))).isFalse();
        assertThat(Base64.getDecoder().decode(history("kept").getLast().base64()))
                .isEqualTo(secrets.get("kept").bytes());
        await("its cursor to go")
                .until(() -> cell.query(
                                "SELECT 1 FROM pubsub.journal WHERE resource NOT IN (SELECT id FROM pubsub.resource)")
                        .isEmpty());
    }

    @Test
    void aDeletedWorkspaceLeavesNothing() {
        api.createTopic("t", 1);
        List<Secret> secrets = List.of(Secret.small(), Secret.large(), Secret.small());
        api.publish("t", List.of(secrets.get(0).under("a")));
        cell.moveToCold(api, "t");
        api.publish("t", List.of(secrets.get(1).under("b")));
        api.publish("t", List.of(secrets.get(2).under("c")));
        await("the secrets").until(() -> secrets.stream().allMatch(this::isStored));

        ok(cell.service.admin().in(api.workspace()).delete(""));

        await("the secrets to go").until(() -> secrets.stream().noneMatch(this::isStored));
        cell.awaitNoOrphans();
    }

    @Test
    void anUnclearOrUngrantedErasureErasesNothing() {
        api.createTopic("t", 2);
        api.createTopic("other", 1);
        api.publishTexts("t", List.of("kept"));
        for (Map<String, ?> unclear : List.<Map<String, ?>>of(
                Map.of(),
                Map.of("beforeOffset", 1),
                Map.of("beforeOffset", 2, "partition", 0),
                Map.of("beforeOffset", -1, "partition", 0),
                Map.of("beforeOffset", 0, "partition", 2),
                Map.of("key", "k", "partition", 0))) {
            refused(api.post("/topics/t/erase", unclear), Reason.INVALID_ARGUMENT);
        }
        refused(
                api.granted("t", "PUBLISH", "CONSUME").post("/topics/t/erase", Map.of("key", "k")),
                Reason.PERMISSION_DENIED);
        assertThat(ok(api.get("/erasures")).path("erasures")).isEmpty();
        assertThat(api.count("t")).isEqualTo(1);

        String erasure =
                ok(api.post("/topics/t/erase", Map.of("key", "k"))).path("name").asText();
        for (Caller outsider :
                List.of(api.granted("other", "MANAGE"), cell.service.admin().newWorkspace())) {
            refused(outsider.get("/erasures/" + erasure), Reason.NOT_FOUND);
            assertThat(ok(outsider.get("/erasures")).path("erasures")).isEmpty();
        }
    }

    @Test
    void aKeyThatIsErasedFromAnInboxLeavesTheExchangesOtherTopicsAndNoTopicOfItsName() {
        List<String> topics =
                List.of(ExchangeTopics.inbox("e"), ExchangeTopics.dead("e"), ExchangeTopics.unroutable("e"));
        api.createTopic("e", 1);
        api.publish("e", List.of(keyed("ada", "a topic of the same name"), keyed("bob", "gone")));
        for (String topic : topics) {
            AsService.beside(api).ensure(topic);
            api.publish(topic, List.of(keyed("ada", "gone"), keyed("bob", "kept")));
        }

        ok(api.post("/topics/e/erase", Map.of("key", "bob")));
        await("the topic's erasure").until(() -> api.count("e") == 1);
        ok(api.post("/topics/" + topics.getFirst() + "/erase", Map.of("key", "ada")));

        await("the erasure")
                .untilAsserted(() -> assertThat(topics)
                        .allSatisfy(topic -> assertThat(history(topic))
                                .extracting(Seen::text)
                                .containsExactly("kept")));
        assertThat(api.count("e")).isEqualTo(1);
    }
}
