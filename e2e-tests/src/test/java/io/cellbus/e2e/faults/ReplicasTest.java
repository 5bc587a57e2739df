package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import io.restassured.response.Response;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas on one database. The first touches the topic and subscription first, and so owns them. */
@Tag("slow")
class ReplicasTest {
    private static final Map<String, String> SHORT_LEASE = Map.of("CELLBUS_LEASE_TIME", "4s");

    @AutoClose
    static Deployment deployment;

    static Service first;
    static Service second;

    private Caller owner;
    private Caller other;

    @BeforeAll
    static void startTogetherOnAnEmptyDatabase(@TempDir Path directory) {
        deployment = new Deployment(directory);
        first = deployment.service().with(SHORT_LEASE);
        second = deployment.service().with(SHORT_LEASE);
        first.launch();
        second.start();
    }

    @BeforeEach
    void giveTheFirstReplicaATopic() {
        owner = first.awaitReady().admin().newWorkspace();
        other = owner.via(second.awaitReady().url());
        owner.createTopic("t", 1);
        owner.subscribe("s", "t", Map.of("order", "PARTITION"));
        owner.publish("t", List.of(identified("0", "0")));
        owner.ack("s", owner.take("s", 1));
    }

    @AfterEach
    void deleteTheWorkspace() {
        await("the workspace's deletion")
                .until(() -> second.admin().in(owner.workspace()).delete("").statusCode() != 503);
    }

    @Test
    void publishesAndReadsAreForwarded() {
        String large = Bodies.noiseText(1, Limits.MIB);
        assertThat(other.publish("t", List.of(identified("0", "again"), text("1"))))
                .containsExactly(new Placed(0, 0, true), new Placed(0, 1, false));
        owner.publishTexts("t", List.of("2"));
        other.publishTexts("t", List.of(large));

        assertThat(other.readTexts("t")).containsExactly("0", "1", "2", large).isEqualTo(owner.readTexts("t"));
        assertThat(other.count("t")).isEqualTo(4);
    }

    @Test
    void theOwnerSaysWhatAWorkerHasStoredAndClosesAnInbox() {
        AsService remote = AsService.beside(other);
        String inbox = remote.ensure(ExchangeTopics.inbox("e")).getName();
        owner.publishTexts(inbox, List.of("0"));
        remote.stores(AsService.batch(inbox, 1, 10, Message.text("1")));

        remote.stores(AsService.batch(inbox, 1, 10, Message.text("1")).setPartitionCount(2));
        remote.isRefused(
                AsService.batch(inbox, 2, 11, Message.text("2")).setPartitionCount(2), Reason.PARTITIONS_CHANGED);
        remote.isRefused(AsService.batch(inbox, 1, 11, Message.text("2")), Reason.PRODUCER_FENCED);

        assertThat(remote.setClosed(inbox, true)).isEqualTo(2);
        refused(owner.tryPublish(inbox, List.of(text("2"))), Reason.NOT_FOUND);
        refused(other.tryPublish(inbox, List.of(text("2"))), Reason.NOT_FOUND);
    }

    @Test
    void pullsAcksAndSeeksAreForwarded() {
        Future<List<Seen>> waiting = Concurrently.start(() -> other.pull("s", 1, "60s"));
        owner.publishTexts("t", numbers(1, 4));
        List<Seen> held = resultOf(waiting);
        assertThat(texts(held)).containsExactly("1");
        assertThat(owner.pull("s"))
                .as("a partition held through the other replica")
                .isEmpty();

        owner.ack("s", held);
        other.nack("s", owner.take("s", 1), Map.of("delay", "0s"));
        other.ack("s", owner.take("s", 2));
        assertThat(other.lag("s")).isZero();

        ok(other.call("s", "seek", Map.of("offset", 2)));
        assertThat(texts(owner.pull("s"))).containsExactly("2", "3");
    }

    @Test
    void aSubscriptionFollowsAPartitionThatTheOtherReplicaOwns() {
        other.subscribe("remote", "t", Map.of("start", "LATEST"));
        assertThat(other.pull("remote")).isEmpty();
        owner.publishTexts("t", numbers(1, 4));
        assertThat(texts(other.take("remote", 3))).isEqualTo(numbers(1, 4));
    }

    @Test
    void aPatternReadsTopicsThatEitherReplicaMakesAndOwns() {
        owner.subscribe("all", "#", Map.of("start", "LATEST"));
        other.createWith("u", "0");
        other.ack("all", other.take("all", 1));
        assertThat(owner.pull("all")).isEmpty();
        other.publishTexts("u", List.of("1"));
        assertThat(texts(owner.pull("all"))).containsExactly("1");

        Future<List<Seen>> waiting = Concurrently.start(() -> other.pull("all", 1, "60s"));
        other.createWith("v", "2");
        assertThat(resultOf(waiting)).extracting(Seen::topic).containsExactly("v");
        assertThat(other.lag("all")).isEqualTo(2);
    }

    @Test
    void grantsAndRevocationHoldOnBothReplicas() {
        Caller reader = other.granted("t", "CONSUME");
        refused(reader.tryPublish("t", List.of(text("a"))), Reason.PERMISSION_DENIED);
        String token = ok(other.put("/tokens/app", Map.of("grants", List.of(Bodies.grant("t", "CONSUME")))))
                .path("token")
                .asText();
        ok(owner.as(token).get("/topics/t"));

        ok(other.delete("/tokens/app"));
        await("the revocation").until(() -> owner.as(token).get("/topics/t").statusCode() == 401);
    }

    @Test
    void aTopicMadeAgainThroughTheOtherReplicaLosesNoAcknowledgedPublish() {
        ok(other.delete("/topics/t"));
        other.createTopic("t", 1);

        // Until it hears of the change the old owner may refuse, but it must not write to the deleted topic.
        Response reply = await("a publish")
                .until(
                        () -> owner.tryPublish("t", List.of(identified("0", "new"))),
                        attempt -> attempt.statusCode() == 200);
        assertThat(ok(reply).at("/results/0/offset").asLong()).isZero();
        assertThat(other.readTexts("t")).containsExactly("new").isEqualTo(owner.readTexts("t"));
        await("the subscription's end")
                .until(() -> owner.call("s", "pull", Map.of()).statusCode() == 404);
    }

    @Test
    void aReplicaPausedPastItsLeaseIsFencedAndRejoins() {
        Future<Response> late;
        first.process().signal("STOP");
        try {
            late = Concurrently.start(() -> owner.tryPublish("t", List.of(text("late"))));
            await("the takeover")
                    .until(() ->
                            other.tryPublish("t", List.of(identified("1", "1"))).statusCode() == 200);
            assertThat(other.readTexts("t")).containsExactly("0", "1");
        } finally {
            first.process().signal("CONT");
        }

        Response reply = resultOf(late);
        await("the rejoin")
                .until(() ->
                        owner.tryPublish("t", List.of(identified("2", "2"))).statusCode() == 200);
        List<String> log = other.readTexts("t");
        assertThat(log)
                .startsWith("0", "1")
                .contains("2")
                .doesNotHaveDuplicates()
                .isEqualTo(owner.readTexts("t"));
        if (reply.statusCode() == 200) {
            assertThat(log.indexOf("late"))
                    .isEqualTo(ok(reply).at("/results/0/offset").asInt());
        } else {
            refused(reply, Reason.UNAVAILABLE);
            assertThat(stored(reply).equals("NO") && log.contains("late"))
                    .as("stored although refused")
                    .isFalse();
        }
        assertThat(texts(owner.take("s", log.size() - 1))).isEqualTo(log.subList(1, log.size()));
    }

    @Test
    void aPauseAndAKillUnderLoadLoseNothing() {
        Ledger ledger = new Ledger();
        Traffic.prepare(owner);
        try (Traffic viaFirst = new Traffic("first-", owner, ledger);
                Traffic viaSecond = new Traffic("second-", other, ledger)) {
            viaFirst.awaitProgress(3);
            viaSecond.awaitProgress(3);

            first.process().signal("STOP");
            try {
                viaSecond.awaitProgress(4);
            } finally {
                first.process().signal("CONT");
            }
            viaFirst.awaitProgress(3);

            second.process().kill();
            try {
                viaFirst.awaitProgress(4);
            } finally {
                second.start();
            }
            viaSecond.awaitProgress(3);
            Traffic.finishAndVerify(viaFirst, viaSecond);
        }
    }

    @Test
    void aTopicGrowsUnderLoadAndThroughKillsWithEachKeyInOrder() {
        Ledger ledger = new Ledger();
        Traffic.prepare(owner);
        try (Traffic viaFirst = new Traffic("first-", owner, ledger)) {
            viaFirst.awaitProgress(2);
            try (Traffic viaSecond = new Traffic("second-", other, ledger)) {
                for (int by = 1; by <= 4; by++) {
                    ok(Traffic.grow(by % 2 == 0 ? owner : other, by));
                    viaSecond.awaitProgress(2);
                }
                // This growth is saved, but the owner of the old partitions is not there to cut them.
                first.process().kill();
                try {
                    assertThat(Traffic.grow(other, 6).statusCode()).isIn(200, 503);
                    second.process().kill();
                } finally {
                    first.launch();
                    second.start();
                    first.awaitReady();
                }
                viaFirst.awaitProgress(3);
                viaSecond.awaitProgress(3);
                assertThat(ok(owner.get("/topics/events")).at("/status/growths"))
                        .hasSize(5);
                Traffic.finishAndVerify(viaFirst, viaSecond);
            }
        }
    }

    @Test
    void idsThatTheOtherReplicaStoredBeforeAGrowthAreStillKnown() {
        List<Map<String, Object>> messages =
                numbers(1, 30).stream().map(n -> identified(n, n)).toList();
        List<Placed> repeats = owner.publish("t", messages).stream()
                .map(at -> new Placed(at.partition(), at.offset(), true))
                .toList();
        assertThat(other.readTexts("t")).hasSize(30);
        owner.createTopic("t", 4);

        // Until its next heartbeat, the other replica hashes over one partition, and must deal them out again.
        assertThat(other.publish("t", messages)).isEqualTo(repeats);
        assertThat(owner.publish("t", messages)).isEqualTo(repeats);
        assertThat(other.count("t")).isEqualTo(30);
    }
}
