package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.client.transport.FakeCell;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LogReaderTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    private final FakeCell cell = new FakeCell();
    private final Cellbus cellbus = Cellbus.connect(cell.url(), "token");

    @AfterEach
    void stop() {
        cellbus.close();
        cell.close();
    }

    private static FetchResponse.Builder response() {
        return FetchResponse.newBuilder().setIncarnation(42).setEndOffset(9);
    }

    @Test
    void startsInsideABatchAfterAnOutageAndFetchesAheadFromWhereItIs() {
        AtomicInteger fetches = new AtomicInteger();
        CompletableFuture<FetchRequest> ahead = new CompletableFuture<>();
        cell.on(TopicRpcs.FETCH, (request, call) -> {
            switch (fetches.incrementAndGet()) {
                case 1 -> call.dropConnection();
                case 2 ->
                    call.reply(response()
                            .addBatches(Batches.stored(0, "...").setEpoch(6))
                            .addBatches(Batches.stored(3, "..").setEpoch(7))
                            .build());
                default -> {
                    ahead.complete(request);
                    call.fail(Reason.LOG_DIVERGED.because("The log lost its tail."));
                }
            }
        });
        LogReader reader = cellbus.reader("t", 0, 2);
        assertThat(reader.endOffset()).isEqualTo(9);
        assertThat(ahead.join())
                .extracting(FetchRequest::getOffset, FetchRequest::getIncarnation, FetchRequest::getEpoch)
                .containsExactly(5L, 42L, 7L);
        assertThat(reader.poll(LONG)).map(Received::offset).containsExactly(2L, 3L, 4L);
        assertThatThrownBy(() -> reader.poll(LONG)).hasMessage("The log lost its tail.");
        assertThat(reader.position()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void passesGapsAndCountsOnlyWhatItLost(boolean fromBeginning) {
        RecordReader records = Batch.parse(Batches.stored(0, "..").getData()).reader();
        BatchBuilder gapped = new BatchBuilder(0);
        while (records.next()) {
            gapped.add(records, 3);
        }
        ByteString data = gapped.build(Codec.NONE, Producer.NONE).bytes().toByteString();
        List<FetchRequest> requests = new CopyOnWriteArrayList<>();
        cell.on(TopicRpcs.FETCH, (request, call) -> {
            requests.add(request);
            FetchResponse.Builder reply = response().setEndOffset(50);
            switch ((int) request.getOffset()) {
                case 0 -> reply.setLost(10).setNextOffset(10);
                case 10 ->
                    reply.addBatches(Batches.stored(10, "..").setEpoch(6)).setNextOffset(12);
                case 12 ->
                    reply.addBatches(Batches.stored(20, ".").setData(data).setEpoch(7))
                            .setNextOffset(30);
                case 30 -> reply.setLost(5).setNextOffset(50);
                default -> {
                    return;
                }
            }
            call.reply(reply.build());
        });

        LogReader reader = fromBeginning ? cellbus.reader("t", 0) : cellbus.reader("t", 0, 0);
        List<Received> read = new ArrayList<>();
        while (reader.position() < reader.endOffset()) {
            read.addAll(reader.poll(Duration.ofMillis(20)));
        }

        assertThat(read).map(Received::offset).containsExactly(10L, 11L, 23L, 27L);
        assertThat(reader.lost()).isEqualTo(fromBeginning ? 5 : 15);
        assertThat(requests).map(FetchRequest::getEpoch).startsWith(0L, 0L, 6L, 0L);
    }

    @Test
    void aFlippedBitIsNamedAndNeverSkipped() {
        StoredBatch.Builder damaged = Batches.stored(2, "..");
        byte[] bytes = damaged.getData().toByteArray();
        bytes[bytes.length - 1] ^= 1;
        cell.on(
                TopicRpcs.FETCH,
                (request, call) -> call.reply(response()
                        .addBatches(Batches.stored(0, ".."))
                        .addBatches(damaged.setData(ByteString.copyFrom(bytes)))
                        .addBatches(Batches.stored(4, ".."))
                        .build()));
        LogReader reader = cellbus.reader("t", 0, 0);
        assertThat(reader.poll(LONG)).hasSize(2);
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> reader.poll(LONG)).hasMessageContainingAll("offset 2", "checksum");
        }
    }

    @Test
    void aPollEndsWithItsWaitOrWithClose() {
        cell.on(TopicRpcs.FETCH, (request, call) -> {});
        LogReader reader = cellbus.reader("t", 0, 0);
        assertThat(reader.poll(Duration.ofMillis(20))).isEmpty();
        CompletableFuture<?> waiting = CompletableFuture.supplyAsync(() -> reader.poll(LONG));
        reader.close();
        assertThatThrownBy(waiting::join).hasRootCauseMessage("The reader is closed.");
    }
}
