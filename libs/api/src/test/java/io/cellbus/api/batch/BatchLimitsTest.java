package io.cellbus.api.batch;

import static io.cellbus.api.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class BatchLimitsTest {
    private static final Message PLAIN = Message.text("plain");

    static Stream<Arguments> limits() {
        // An empty name's length and a large value's length take four bytes.
        int headerOverhead = 4;
        return Stream.of(
                limit("payload", Limits.PAYLOAD_BYTES, size -> Message.bytes(new byte[size])),
                limit("key", Limits.KEY_BYTES, size -> PLAIN.withKey(text(size))),
                limit("id", Limits.ID_BYTES, size -> PLAIN.withId(text(size))),
                limit("subject", Limits.SUBJECT_BYTES, size -> PLAIN.withSubject(text(size))),
                limit("source", Limits.ID_BYTES, size -> PLAIN.withSource(ByteString.copyFromUtf8(text(size)))),
                limit("headers", Limits.HEADERS_BYTES, size -> PLAIN.withHeader("", text(size - headerOverhead))));
    }

    private static Arguments limit(String part, int bytes, IntFunction<Message> ofSize) {
        return Arguments.of(part, bytes, ofSize);
    }

    /** Has fewer characters than bytes. */
    private static String text(int utf8Bytes) {
        return "é" + "a".repeat(utf8Bytes - 2);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("limits")
    void takesTheLimitAndRefusesOneByteMoreWithoutHarm(String part, int limit, IntFunction<Message> ofSize) {
        BatchBuilder builder = new BatchBuilder(0);
        builder.add(ofSize.apply(limit));

        assertRefused(Reason.TOO_LARGE, () -> builder.add(ofSize.apply(limit + 1)))
                .withMessageContainingAll(part, Integer.toString(limit));

        builder.add(PLAIN);
        Batch batch = Batch.parse(builder.build(Codec.NONE, Producer.NONE).bytes());
        assertThat(batch.count()).isEqualTo(2);
        assertThat(Batches.messagesIn(batch)).containsExactly(ofSize.apply(limit), PLAIN);
    }

    @Test
    void refusesAnEmptyIdAndHalfASurrogatePair() {
        String half = "😀".substring(1);
        BatchBuilder builder = new BatchBuilder(0);

        for (Message message : List.of(
                PLAIN.withId(""),
                PLAIN.withId(half),
                PLAIN.withSubject(half),
                PLAIN.withHeader(half, "value"),
                PLAIN.withHeader("name", half))) {
            assertRefused(Reason.INVALID_ARGUMENT, () -> builder.add(message));
        }
        assertRefused(Reason.INVALID_ARGUMENT, () -> Message.text(half));
        assertRefused(Reason.INVALID_ARGUMENT, () -> PLAIN.withKey(half));
        assertThat(builder.recordBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void refusesAnOversizedBatchHoweverWellItCompresses(Codec codec) {
        Message half = Message.bytes(new byte[Limits.BATCH_BYTES / 2]);
        Batch batch = Batches.of(List.of(half, half), codec, Producer.NONE);

        assertRefused(Reason.TOO_LARGE, () -> Batch.parse(batch.bytes()));
    }
}
