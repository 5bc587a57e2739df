package io.cellbus.engine.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Timing;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BatchOutputTest {
    private final BatchOutput output = new BatchOutput();

    private static List<Message> messagesOf(List<BatchBuilder> batches) {
        List<Message> messages = new ArrayList<>();
        for (BatchBuilder batch : batches) {
            RecordReader record = batch.build(Codec.NONE, Producer.NONE).reader();
            while (record.next()) {
                messages.add(record.toMessage());
            }
        }
        return messages;
    }

    private static Region bytesOf(String text) {
        return Region.of(text.getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void resultsKeepTheirOrderAcrossBatches() {
        String large = "\"" + "x".repeat(Limits.MIB) + "\"";

        output.append(bytesOf("[{}]").array(), 1, 2);
        output.upsert(bytesOf("k"), bytesOf(large));
        output.delete(bytesOf("k"));

        long bytes = output.bytes();
        List<BatchBuilder> batches = output.takeResults();
        assertThat(batches).hasSize(3);
        assertThat(batches.stream().mapToLong(BatchBuilder::recordBytes).sum()).isEqualTo(bytes);
        assertThat(messagesOf(batches))
                .containsExactly(Message.json("{}"), Message.json(large).withKey("k"), Message.tombstone("k"));
        assertThat(output.bytes()).isZero();
    }

    @Test
    void aRejectedMessageTellsItsPlaceAndPassesForNoRepeat() {
        Message message = Message.text("x")
                .withId("id")
                .withHeader("h", "x".repeat(Limits.HEADERS_BYTES - 16))
                .withExpireTime(Instant.EPOCH);

        output.reject(new Rejection(Rejection.Kind.LATE, "s", "events", 1, 7, "Why.", message));
        output.reject(new Rejection(Rejection.Kind.LATE, "s", "events", 1, 8, "Why.", message));

        List<Message> kept = messagesOf(output.takeRejected());
        assertThat(kept).extracting(Message::source).doesNotHaveDuplicates();
        assertThat(kept.getFirst().payloadText()).isEqualTo("x");
        assertThat(kept.getFirst().timing()).isEqualTo(Timing.NONE);
        assertThat(kept.getFirst().headers())
                .containsKey("h")
                .contains(
                        entry("cellbus-rejected-kind", "late"),
                        entry("cellbus-rejected-reason", "Why."),
                        entry("cellbus-rejected-stream", "s"),
                        entry("cellbus-rejected-topic", "events"),
                        entry("cellbus-rejected-partition", "1"),
                        entry("cellbus-rejected-offset", "7"));
    }
}
