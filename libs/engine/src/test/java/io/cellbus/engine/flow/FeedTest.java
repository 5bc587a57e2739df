package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.call;
import static io.cellbus.engine.flow.Plans.field;
import static io.cellbus.engine.flow.Plans.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.core.Budget;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FeedTest {
    private static final int BATCHES = 12;
    private static final int MESSAGES = Dataflow.CHUNK_MESSAGES;

    private static Plan repeating(int times) {
        Plans plans = Plans.scan(field("x", Term.Type.TEXT));
        Term text = call(Term.Function.REPEAT, plans.column(0), literal(Term.Type.INTEGER, Integer.toString(times)));
        return plans.calc(null, call(Term.Function.LEFT, text, literal(Term.Type.INTEGER, "1")))
                .build();
    }

    private static List<StoredBatch> batches(String text) {
        BatchBuilder records = new BatchBuilder(0);
        IntStream.range(0, MESSAGES).forEach(i -> records.add(Message.json("{\"x\":\"" + text + "\"}")));
        ByteString data = records.build(Codec.NONE, Producer.NONE).bytes().toByteString();
        return IntStream.range(0, BATCHES)
                .mapToObj(i -> StoredBatch.newBuilder()
                        .setFirstOffset((long) i * MESSAGES)
                        .setData(data)
                        .build())
                .toList();
    }

    private static int jobsOfferedForThreeChunks(int times) {
        List<Runnable> offered = new ArrayList<>();
        Driver driver = new Driver(repeating(times), Budget.unlimited(), offered::add);
        try (Feed feed = driver.flow().feed(0, 0, batches("x".repeat(100)), 0, Long.MAX_VALUE, MESSAGES)) {
            IntStream.range(0, 3).forEach(chunk -> feed.next());
        }
        assertThat(driver.take()).hasSize(3 * MESSAGES);
        return offered.size();
    }

    @Test
    void chunksThatTakeMuchMemoryAreNotMadeAhead() {
        assertThat(jobsOfferedForThreeChunks(1)).isGreaterThan(5);
        assertThat(jobsOfferedForThreeChunks(150)).isEqualTo(1);
    }

    @Test
    void itDoesTheWorkThatHelpersRefuse() {
        Driver driver = new Driver(repeating(1), Budget.unlimited(), task -> {
            throw new RejectedExecutionException();
        });

        try (Feed feed = driver.flow().feed(0, 0, batches("x"), 0, Long.MAX_VALUE, MESSAGES)) {
            while (feed.next()) {
                assertThat(driver.take()).hasSize(MESSAGES);
            }
            assertThat(feed.position()).isEqualTo(BATCHES * MESSAGES);
        }
    }

    @Test
    void aStateOfAnotherFormatIsRefused() {
        Dataflow flow = new Driver(repeating(1)).flow();

        assertThatThrownBy(() -> flow.load(new ByteArrayInputStream(new byte[] {2})))
                .hasMessageContaining("has format 2; this version reads 1");
    }
}
