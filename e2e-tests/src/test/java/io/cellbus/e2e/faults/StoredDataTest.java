package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.DirectPath;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a replica makes of its stores after a restart, when they are whole and when they are not. */
@Tag("slow")
class StoredDataTest {
    @AutoClose
    static Deployment deployment;

    static Service service;

    private Caller api;

    @BeforeAll
    static void start(@TempDir Path directory) {
        deployment = new Deployment(directory);
        service = deployment.service().start();
    }

    @BeforeEach
    void createTopic() {
        api = service.admin().newWorkspace();
        api.createTopic("t", 1);
    }

    @Test
    void aRestartWithNothingNewKeepsTheBacklogTheAcksAndWhatWasSeen() {
        api.subscribe("s", "t", Map.of());
        api.publish("t", numbers(0, 6).stream().map(n -> identified(n, n)).toList());
        BatchAppend.Builder batch = Batches.of("t", Codec.NONE, new Producer(7, 0, 0), Message.text("6"));
        Batches.append(api, batch);
        List<Seen> held = api.take("s", 5);
        api.ack("s", List.of(held.get(0), held.get(2)));
        api.nack("s", List.of(held.get(1)), Map.of("delay", "0s"));
        api.nack("s", List.of(held.get(3)), Map.of("delay", "600s"));

        service.start();

        List<Seen> backlog = api.take("s", 4);
        assertThat(texts(backlog)).containsExactlyInAnyOrder("1", "4", "5", "6");
        assertThat(backlog)
                .filteredOn(seen -> seen.offset() == 1)
                .extracting(Seen::attempt)
                .containsExactly(2);
        assertThat(api.pull("s")).isEmpty();
        assertThat(api.lag("s")).isEqualTo(5);

        assertThat(api.publish("t", List.of(identified("3", "again")))).containsExactly(new Placed(0, 3, true));
        assertThat(Batches.append(api, batch).getFirstOffset()).isEqualTo(6);
        assertThat(api.readTexts("t")).isEqualTo(numbers(0, 7));
    }

    @Test
    void theDirectPathSurvivesARestart() {
        DirectPath.requireAcrossRestart(service, deployment.objects());
    }

    private record Damaged(String topic, Path object, ByteString original) {}

    @Test
    void aDamagedObjectIsNamedAndNeverSkipped() throws IOException {
        List<Damaged> cases = List.of(
                damage("truncated", bytes -> Arrays.copyOf(bytes, bytes.length / 2)), damage("flipped", bytes -> {
                    bytes[bytes.length / 2] ^= 1;
                    return bytes;
                }));
        service.start();

        for (Damaged damaged : cases) {
            String topic = damaged.topic();
            String name = damaged.object().getFileName().toString();
            assertThat(refused(api.get("/topics/" + topic + "/messages"), Reason.DATA_CORRUPT))
                    .contains(name);
            assertThat(refused(api.call(topic, "pull", Map.of("wait", "10s")), Reason.DATA_CORRUPT))
                    .contains(name);
            assertThat(api.lag(topic)).isEqualTo(2);
            assertThat(ok(api.get("/topics/" + topic + "/messages?offset=1")).findValuesAsText("text"))
                    .containsExactly("after");

            Files.write(damaged.object(), damaged.original().toByteArray());
            assertThat(api.take(topic, 1)).extracting(Seen::offset).containsExactly(0L);
        }
    }

    private Damaged damage(String topic, UnaryOperator<byte[]> change) throws IOException {
        api.createTopic(topic, 1);
        api.subscribe(topic, topic, Map.of("order", "PARTITION"));
        List<Path> before = Disk.filesUnder(deployment.objects());
        api.publishTexts(topic, List.of(Bodies.noiseText(1, Limits.MIB)));
        api.publishTexts(topic, List.of("after"));
        Path object = Disk.filesUnder(deployment.objects()).stream()
                .filter(file -> !before.contains(file))
                .collect(MoreCollectors.onlyElement());
        byte[] original = Files.readAllBytes(object);
        Files.write(object, change.apply(original.clone()));
        return new Damaged(topic, object, ByteString.copyFrom(original));
    }

    @Test
    void aReaderNoticesThatTheDatabaseLostItsLastCommits(@TempDir Path spare) throws Exception {
        api.publishTexts("t", List.of("kept"));
        FetchRequest afterKept = positionAfter(0);
        whileTheDatabaseIsStopped(() -> Disk.copyTree(deployment.cluster(), spare.resolve("standby")));
        api.publishTexts("t", List.of("lost"));
        FetchRequest afterLost = positionAfter(1);

        whileTheDatabaseIsStopped(() -> {
            Files.move(deployment.cluster(), spare.resolve("primary"));
            Files.move(spare.resolve("standby"), deployment.cluster());
        });

        try (Grpc grpc = new Grpc(api)) {
            Grpc.refused(() -> grpc.call(TopicRpcs.FETCH, afterLost), Reason.LOG_DIVERGED);
            assertThat(api.publishTexts("t", List.of("new", "newer")).getFirst().offset())
                    .isEqualTo(1);
            Grpc.refused(() -> grpc.call(TopicRpcs.FETCH, afterLost), Reason.LOG_DIVERGED);
            assertThat(Batches.texts(grpc.call(TopicRpcs.FETCH, afterKept).getBatches(0)))
                    .containsExactly("new", "newer");
        }
    }

    private FetchRequest positionAfter(long offset) {
        try (Grpc grpc = new Grpc(api)) {
            long epoch = grpc.call(
                            TopicRpcs.FETCH,
                            Batches.fetch(api, "t").setOffset(offset).build())
                    .getBatches(0)
                    .getEpoch();
            return Batches.fetch(api, "t").setOffset(offset + 1).setEpoch(epoch).build();
        }
    }

    private interface FileWork {
        void run() throws IOException;
    }

    private void whileTheDatabaseIsStopped(FileWork work) throws IOException {
        deployment.stopDatabase();
        // A failed read ends no session, and one that outlived the restart would be fenced at its next write.
        await("the replica to drop its session")
                .until(() -> Caller.anonymous()
                                .get(service.url() + "/q/health/ready")
                                .statusCode()
                        == 503);
        work.run();
        deployment.startDatabase();
        service.awaitReady();
        await("the topic").until(() -> api.get("/topics/t/messages").statusCode() == 200);
    }
}
