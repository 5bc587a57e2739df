package io.cellbus.e2e.grpc;

import static io.cellbus.e2e.fixture.AsService.batch;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a worker of the cell can count on when it appends. */
class WorkerAppendTest extends SharedCellTest {
    private static final Message NUMBER = Message.json("1");
    private static final Message WORD = Message.json("\"word\"");

    private AsService worker;

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
        worker = AsService.beside(api);
    }

    @Test
    void sequencesMayHaveGapsAndRiseAcrossEpochs() {
        worker.stores(batch("t", 1, 10, Message.text("a")));
        worker.stores(batch("t", 1, 500, Message.text("b")));
        worker.stores(batch("t", 1, 10, Message.text("a")));
        worker.stores(batch("t", 2, 500, Message.text("b")));
        worker.isRefused(batch("t", 1, 501, Message.text("fenced")), Reason.PRODUCER_FENCED);
        worker.stores(batch("t", 2, 501, Message.text("c")));

        assertThat(api.readTexts("t")).containsExactly("a", "b", "c");
    }

    @Test
    void onlyAServiceHasANegativeId() {
        new AsService(admin.in(api.workspace())).isRefused(batch("t", 1, 1, NUMBER), Reason.PERMISSION_DENIED);

        assertThat(api.count("t")).isZero();
    }

    @Test
    void aStoredBatchIsNotRefusedByALaterSchema() {
        worker.stores(batch("t", 1, 10, WORD));
        bindToNumbers("t", false);

        worker.stores(batch("t", 2, 10, WORD));
        worker.isRefused(batch("t", 3, 11, WORD), Reason.SCHEMA_VIOLATION);

        worker.isRefused(batch("t", 2, 11, NUMBER), Reason.PRODUCER_FENCED);
        assertThat(api.count("t")).isEqualTo(1);
    }

    @Test
    void aWrongGuessOfThePartitionsIsToldTheNumber() {
        api.createTopic("wide", 3);
        worker.stores(batch("t", 1, 10, NUMBER));
        api.createTopic("t", 4);

        assertThat(worker.isRefused(batch("wide", 1, 1, NUMBER), Reason.PARTITIONS_CHANGED)
                        .getPartitions())
                .isEqualTo(3);
        assertThat(worker.isRefused(batch("t", 1, 11, NUMBER), Reason.PARTITIONS_CHANGED)
                        .getPartitions())
                .isEqualTo(4);
        worker.stores(batch("t", 1, 10, NUMBER));
        assertThat(api.count("t")).isEqualTo(1);
    }

    @Test
    void oneRefusalNamesTheFaultsOfEveryKind() {
        bindToNumbers("latest", true);
        Message good = NUMBER.withKey("k");

        Problem problem = worker.isRefused(
                batch("latest", 1, 1, good, NUMBER, WORD.withKey("k"), good.withDelay(Duration.ofHours(1)), good),
                Reason.INVALID_ARGUMENT);

        assertThat(problem.getResultsList())
                .extracting(Outcome::hasViolation)
                .containsExactly(false, true, true, true, false);
        assertThat(problem.getResults(1).getViolation()).contains("needs a key");
        assertThat(problem.getResults(2).getViolation()).contains("Schema");
        assertThat(problem.getResults(3).getViolation()).contains("deliverTime");
        worker.stores(batch("latest", 1, 1, good, good));
    }

    @Test
    void theLargestBatchHasAllItsFaultsNamed() {
        ok(api.put("/topics/latest", Map.of("compacted", true)));
        Message[] keyless = new Message[Limits.MESSAGES_PER_REQUEST];
        Arrays.fill(keyless, NUMBER);

        Problem problem = worker.isRefused(batch("latest", 1, 1, keyless), Reason.INVALID_ARGUMENT);

        assertThat(problem.getResultsList().stream()
                        .filter(Outcome::hasViolation)
                        .count())
                .isEqualTo(keyless.length);
        assertThat(problem.getSerializedSize()).isLessThan(Limits.BATCH_BYTES);
    }

    @Test
    void aDeadLettersHeadersMayPassTheUsualLimit() {
        BatchBuilder letter = new BatchBuilder(0, Limits.DEAD_LETTER_HEADERS_BYTES);
        letter.add(NUMBER.withHeader("h", "x".repeat(Limits.HEADERS_BYTES)));

        worker.stores(batch("t", 1, 1, NUMBER)
                .setBatch(
                        letter.build(Codec.LZ4, new Producer(-1, 1, 1)).bytes().toByteString()));

        assertThat(api.count("t")).isEqualTo(1);
    }

    @Test
    void aBatchFarAboveTheRateGetsItsTurnAndTheNextWaits() {
        ok(admin.in(api.workspace()).put("", Map.of("quota", Map.of("bytesPerSecond", 1000))));

        worker.stores(batch("t", 1, 1, Message.bytes(new byte[4 * Limits.MIB])));

        worker.isRefused(batch("t", 1, 2, NUMBER), Reason.RATE_LIMITED);
    }

    private void bindToNumbers(String topic, boolean compacted) {
        ok(api.put("/schemas/number", Map.of("type", "JSON_SCHEMA", "definition", "{\"type\": \"number\"}")));
        ok(api.put("/topics/" + topic, Map.of("schema", "number", "compacted", compacted)));
    }
}
