package io.cellbus.streaming.input;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.TopicEnds;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputReaderTest {
    @Test
    void aTableThatIsReadOnceKeepsAKeyThatCompactionMovesPastItsEnd() {
        assertThat(readOnceUpToTwo(0, 2, 3)).containsExactly(0L, 2L, 3L);
    }

    @Test
    void withoutGapsItStopsAtTheEndThatItFirstFound() {
        assertThat(readOnceUpToTwo(0, 1, 2, 3)).containsExactly(0L, 1L);
    }

    /** The table has two messages when it is surveyed, and these offsets when it is fetched. */
    private static List<Long> readOnceUpToTwo(long... offsets) {
        BatchBuilder one = new BatchBuilder(0);
        one.add(Message.json("{}").withKey("k"));
        ByteString data = one.build(Codec.NONE, Producer.NONE).bytes().toByteString();
        Upstream table = new Upstream() {
            @Override
            public Future<FetchResponse> fetch(FetchRequest.Builder request) {
                FetchResponse.Builder answer =
                        FetchResponse.newBuilder().setEndOffset(4).setNextOffset(4);
                Arrays.stream(offsets)
                        .forEach(offset -> answer.addBatchesBuilder()
                                .setFirstOffset(offset)
                                .setData(data));
                return Future.succeededFuture(answer.build());
            }

            @Override
            public Future<TopicEnds> ends(EndsRequest.Builder request) {
                return Future.succeededFuture(TopicEnds.newBuilder()
                        .setIncarnation(1)
                        .addStarts(0)
                        .addEnds(2)
                        .build());
            }
        };
        List<Long> read = new ArrayList<>();
        try (InputReader reader = new InputReader(
                List.of(new Source(TopicPosition.newBuilder().setTopic("t").build(), true, 0, false)),
                true,
                new InputReader.Means(table, new Room(Limits.MIB), () -> 0, () -> {}))) {
            while (reader.isReady()) {
                reader.read(
                        (lot, enough) -> lot.forEachBatch(batch -> read.add(batch.getFirstOffset()), enough),
                        () -> false);
            }
            assertThat(reader.isFinished()).isTrue();
        }
        return read;
    }
}
