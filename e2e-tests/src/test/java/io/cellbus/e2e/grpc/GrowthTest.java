package io.cellbus.e2e.grpc;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.OwnerRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.OwnerRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.Receipt;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A topic that gains partitions, on one replica. */
class GrowthTest extends SharedCellTest {
    private static final List<Map<String, Object>> WITH_IDS = IntStream.range(0, 40)
            .mapToObj(i -> i % 2 == 0
                    ? identified("id" + i, "m" + i)
                    : Map.<String, Object>of("id", "id" + i, "key", "k" + i % 7, "text", "m" + i))
            .toList();

    @Test
    void statusSaysWhereEachGrowthCutThePartitions() {
        api.createTopic("t", 1);
        api.publishTexts("t", numbers(0, 3));
        api.createTopic("t", 2);
        api.publishTexts("t", numbers(3, 7));
        api.createTopic("t", 5);
        JsonNode topic = ok(api.put("/topics/t", Map.of("partitions", 5, "earlierPartitions", List.of(4))));

        assertThat(topic.path("earlierPartitions").toString()).isEqualTo("[1,2]");
        assertThat(topic.at("/status/growths").toString())
                .isEqualTo("[{\"offsets\":[\"3\"]},{\"offsets\":[\"5\",\"2\"]}]");
        assertThat(topic.at("/status/partitions")).hasSize(5);
        assertThat(api.read("t", 4)).isEmpty();
    }

    @Test
    void shrinkingAndGrowingACompactedTopicAreRefused() {
        api.createTopic("t", 3);
        ok(api.put("/topics/c", Map.of("compacted", true)));

        assertThat(refused(api.put("/topics/t", Map.of("partitions", 2)), Reason.IMMUTABLE_FIELD))
                .contains("shrink");
        assertThat(refused(api.put("/topics/c", Map.of("compacted", true, "partitions", 2)), Reason.IMMUTABLE_FIELD))
                .contains("compacted");
        assertThat(ok(api.get("/topics/t")).path("partitions").asInt()).isEqualTo(3);
    }

    @Test
    void aRepeatedIdGetsItsFirstPlaceAfterEachGrowth() {
        api.createTopic("t", 2);
        List<Placed> places = new ArrayList<>(api.publish("t", WITH_IDS.subList(0, 20)));
        api.createTopic("t", 3);
        places.addAll(api.publish("t", WITH_IDS).subList(20, 40));
        api.createTopic("t", 7);

        assertThat(api.publish("t", WITH_IDS))
                .isEqualTo(places.stream()
                        .map(first -> new Placed(first.partition(), first.offset(), true))
                        .toList());
        try (Cellbus client = api.client()) {
            Publisher publisher = client.publisher("t");
            for (int i = 0; i < 40; i += 2) {
                assertThat(publisher.publishAndWait(Message.text("again").withId("id" + i)))
                        .isEqualTo(new Receipt(
                                places.get(i).partition(), places.get(i).offset(), true));
            }
        }
        assertThat(api.count("t")).isEqualTo(40);
    }

    @Test
    void underTheOldNumberOnlyARetryIsAnswered() {
        api.createTopic("t", 1);
        api.publishTexts("t", List.of("before"));
        BatchAppend.Builder stored = Batches.of("t", Codec.NONE, new Producer(7, 0, 0), Message.text("a"));
        Batches.append(api, stored);
        api.createTopic("t", 2);

        AppendResult retried = Batches.append(api, stored);
        AppendResult late = Batches.append(api, Batches.of("t", Codec.NONE, new Producer(7, 0, 1), Message.text("b")));

        assertThat(retried.hasProblem()).isFalse();
        assertThat(retried.getFirstOffset()).isEqualTo(1);
        assertThat(late.getProblem().getReason()).isEqualTo("PARTITIONS_CHANGED");
        assertThat(late.getProblem().getStored()).isEqualTo(Stored.NO);
        assertThat(api.count("t")).isEqualTo(2);
    }

    @Test
    void onlyAReplicaMaySealAPartition() throws Exception {
        api.createTopic("t", 1);
        OwnerRequest request = OwnerRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setTopic("t")
                .build();
        try (Grpc grpc = new Grpc(api)) {
            Grpc.refused(() -> grpc.call(OwnerRpcs.SEAL_PARTITION, request), Reason.PERMISSION_DENIED);
        }
    }
}
