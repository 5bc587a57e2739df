package io.cellbus.e2e.grpc;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.GrpcStream;
import io.cellbus.e2e.fixture.SharedCellTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The batch calls, as a client in another language would make them. */
class AppendTest extends SharedCellTest {
    private Grpc grpc;
    private GrpcStream<AppendRequest, AppendResponse> stream;

    @BeforeEach
    void open() {
        api.createTopic("t", 1);
        grpc = new Grpc(api);
        stream = grpc.open(TopicRpcs.APPEND);
    }

    @AfterEach
    void close() {
        grpc.close();
    }

    @ParameterizedTest
    @EnumSource
    void aBatchIsFetchedAsTheBytesThatWereSent(Codec codec) {
        String text = "compressible ".repeat(100);
        BatchAppend.Builder batch =
                Batches.of("t", codec, Producer.NONE, Message.text(text)).setTag(42);
        stream.send(Batches.request(api, batch));
        stream.halfClose();
        assertThat(stream.next().getResultsList())
                .containsExactly(AppendResult.newBuilder().setTag(42).build());
        stream.awaitEnd();

        assertThat(grpc.call(TopicRpcs.FETCH, Batches.fetch(api, "t").build())
                        .getBatches(0)
                        .getData())
                .isEqualTo(batch.getBatch());
        assertThat(api.readTexts("t")).containsExactly(text);
    }

    @Test
    void sequencesDropRetriesAndRefuseGaps() {
        stored(sequenced(0, 0, "a"), 0);
        stored(sequenced(0, 1, "b"), 1);
        stored(sequenced(0, 0, "a"), 0);
        refused(sequenced(0, 3, "d"), Reason.OUT_OF_SEQUENCE);
        stored(sequenced(0, 3, "d").setOldestPendingSequence(3), 2);
        assertThat(api.readTexts("t")).containsExactly("a", "b", "d");
    }

    @Test
    void aHigherProducerEpochFencesTheLower() {
        stored(sequenced(0, 0, "old"), 0);
        stored(sequenced(1, 1, "new").setOldestPendingSequence(1), 1);
        refused(sequenced(0, 2, "fenced"), Reason.PRODUCER_FENCED);
    }

    @Test
    void aBadBatchFailsAloneAndTheStreamGoesOn() {
        ByteString notUtf8 = ByteString.fromHex("ff");
        ByteString good = plain(Message.text("a")).getBatch();
        api.createTopic("wide", 2);

        refused(plain(Message.text("fine"), Message.of(Form.TEXT, notUtf8)), Reason.INVALID_ARGUMENT);
        refused(plain(Message.json("{")), Reason.INVALID_ARGUMENT);
        refused(plain(Message.text("a")).setBatch(good.concat(notUtf8)), Reason.CORRUPT_BATCH);
        refused(plain(Message.text("a")).setBatch(good.substring(0, 10)), Reason.CORRUPT_BATCH);
        refused(plain(Message.text("a")).setPartition(1), Reason.INVALID_ARGUMENT);
        refused(plain(Message.text("a")).setTopic("absent"), Reason.NOT_FOUND);
        refused(plain(Message.text("a")).setTopic("wide"), Reason.PARTITIONS_CHANGED);
        // "hello" hashes to partition 1 of 2.
        refused(
                plain(Message.text("a").withKey("hello")).setTopic("wide").setPartitionCount(2),
                Reason.INVALID_ARGUMENT);

        stored(plain(Message.text("a")), 0);
        assertThat(api.count("wide")).isZero();
    }

    @Test
    void aReaderNoticesThatItsTopicWasReplaced() throws Exception {
        FetchRequest.Builder fetch = Batches.fetch(api, "t");
        fetch.setIncarnation(grpc.call(TopicRpcs.FETCH, fetch.build()).getIncarnation());
        ok(api.delete("/topics/t"));
        api.createTopic("t", 1);
        Grpc.refused(() -> grpc.call(TopicRpcs.FETCH, fetch.build()), Reason.TOPIC_REPLACED);
    }

    private static BatchAppend.Builder plain(Message... messages) {
        return Batches.of("t", Codec.NONE, Producer.NONE, messages);
    }

    private static BatchAppend.Builder sequenced(int epoch, long sequence, String text) {
        return Batches.of("t", Codec.NONE, new Producer(7, epoch, sequence), Message.text(text));
    }

    private void stored(BatchAppend.Builder batch, long offset) {
        assertThat(append(batch))
                .isEqualTo(AppendResult.newBuilder().setFirstOffset(offset).build());
    }

    private void refused(BatchAppend.Builder batch, Reason reason) {
        AppendResult result = append(batch);
        assertThat(result.getProblem().getReason()).as("%s", result).isEqualTo(reason.name());
        assertThat(result.getProblem().getStored()).isEqualTo(Stored.NO);
    }

    private AppendResult append(BatchAppend.Builder batch) {
        return stream.ask(Batches.request(api, batch)).getResults(0);
    }
}
