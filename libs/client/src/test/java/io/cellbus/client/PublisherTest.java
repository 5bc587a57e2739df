package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.transport.FakeCell;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PublisherTest {
    private static final PublisherOptions DEFAULTS = PublisherOptions.defaults();
    private static final Duration BRIEF = Duration.ofMillis(300);

    private final FakeCell cell = new FakeCell();
    private final Cellbus cellbus = Cellbus.connect(cell.url(), "token");
    private volatile ModelTopic topic = new ModelTopic(1);

    @BeforeEach
    void serveTopic() {
        cell.on(
                TopicRpcs.GET_TOPIC,
                (request, call) -> call.reply(
                        Topic.newBuilder().setPartitions(topic.partitions()).build()));
        answerAppends(append -> topic.append(append));
    }

    @AfterEach
    void stop() {
        try (cell) {
            cellbus.close();
        }
    }

    /** A null answer drops the connection. */
    private void answerAppends(Function<BatchAppend, AppendResult> answer) {
        cell.on(TopicRpcs.APPEND, (request, call) -> {
            for (BatchAppend append : request.getAppendsList()) {
                AppendResult result = answer.apply(append);
                if (result == null) {
                    call.dropConnection();
                    return;
                }
                call.reply(AppendResponse.newBuilder().addResults(result).build());
            }
        });
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    private static CellbusException failureOf(CompletableFuture<?> future) {
        return catchThrowableOfType(CellbusException.class, () -> Blocking.await(future));
    }

    @Test
    void repliesLostAfterTheCommitLeaveOneCopyInOrder() {
        AtomicInteger appends = new AtomicInteger();
        answerAppends(append -> {
            AppendResult result = topic.append(append);
            return appends.incrementAndGet() % 37 == 0 ? null : result;
        });
        Publisher publisher =
                cellbus.publisher("t", DEFAULTS.withBatchMessages(10).withBufferBytes(5000));
        List<CompletableFuture<Receipt>> receipts = numbers(2000).stream()
                .map(Message::text)
                .map(publisher::publish)
                .toList();
        publisher.flush();

        assertThat(topic.texts()).isEqualTo(numbers(2000));
        assertThat(receipts.stream().map(receipt -> "" + receipt.getNow(null).offset()))
                .isEqualTo(numbers(2000));
    }

    @Test
    void aListLargerThanTheBufferGetsItsReceiptsInOrder() {
        topic = new ModelTopic(4);
        List<Message> messages = numbers(5000).stream()
                .map(number -> Message.text(number).withKey(number))
                .toList();
        List<Receipt> receipts = cellbus.publisher("t", DEFAULTS.withBufferBytes(20_000))
                .publishAll(messages)
                .join();

        List<List<Message>> logs = IntStream.range(0, 4).mapToObj(topic::log).toList();
        assertThat(receipts.stream().map(at -> logs.get(at.partition()).get((int) at.offset())))
                .isEqualTo(messages);
    }

    @Test
    void duplicatesKeepTheirFirstOffsets() {
        answerAppends(append -> AppendResult.newBuilder()
                .setTag(append.getTag())
                .addAllOffsets(List.of(3L, 9L))
                .addAllDuplicates(List.of(true, false))
                .build());
        assertThat(cellbus.publisher("t")
                        .publishAll(List.of(Message.text("a").withId("a"), Message.text("b")))
                        .join())
                .containsExactly(new Receipt(0, 3, true), new Receipt(0, 9, false));
    }

    @Test
    void anInvalidMessageFailsAloneAndFlushSaysSoOnce() {
        Publisher publisher = cellbus.publisher("t", DEFAULTS.withLinger(Duration.ofSeconds(50)));
        var before = publisher.publish(Message.json("1"));
        assertThat(failureOf(publisher.publish(Message.json("{"))).reason()).isEqualTo(Reason.INVALID_ARGUMENT);
        assertThat(failureOf(publisher.publish(Message.text("x").withId(""))).stored())
                .isEqualTo(Stored.NO);
        var after = publisher.publish(Message.json("2"));

        assertThatThrownBy(publisher::flush).hasMessageStartingWith("2 messages failed");
        publisher.flush();
        assertThat(List.of(before, after)).map(done -> done.join().offset()).containsExactly(0L, 1L);
    }

    @Test
    void anInvalidListSendsNothing() {
        Publisher publisher = cellbus.publisher("t");
        Message bad = Message.text("b").withSubject("s".repeat(Limits.SUBJECT_BYTES + 1));
        assertThat(failureOf(publisher.publishAll(List.of(Message.text("a"), bad))))
                .hasMessageStartingWith("messages[1]: The subject");
        assertThatThrownBy(publisher::close).isInstanceOf(CellbusException.class);
        assertThat(topic.texts()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"TOO_LARGE", "QUOTA_EXCEEDED", "SCHEMA_VIOLATION"})
    void aRefusalIsFinalAndHoldsUpNoLaterBatch(Reason refusal) {
        AtomicInteger appends = new AtomicInteger();
        answerAppends(
                append -> appends.incrementAndGet() == 2 ? ModelTopic.refused(append, refusal) : topic.append(append));
        Publisher publisher = cellbus.publisher("t", DEFAULTS.withBatchMessages(1));
        CellbusException failure = failureOf(
                publisher.publishAll(numbers(3).stream().map(Message::text).toList()));

        assertThat(failure.stored()).isEqualTo(Stored.UNKNOWN);
        assertThat(failure.problem().getResultsList())
                .map(Outcome::getStored)
                .containsExactly(Stored.YES, Stored.NO, Stored.YES);
        assertThatThrownBy(publisher::close).hasMessageContaining(refusal.name());
    }

    @ParameterizedTest
    @EnumSource(names = {"RATE_LIMITED", "STORAGE_FULL"})
    void pushBackIsWaitedOutInOrderUntilTheDeadline(Reason pushBack) {
        AtomicInteger appends = new AtomicInteger();
        answerAppends(
                append -> appends.incrementAndGet() % 17 < 3 || topic.texts().size() == 100
                        ? ModelTopic.refused(append, pushBack)
                        : topic.append(append));
        cellbus.publisher("t", DEFAULTS.withBatchMessages(5))
                .publishAll(numbers(100).stream().map(Message::text).toList())
                .join();
        assertThat(topic.texts()).isEqualTo(numbers(100));

        Publisher impatient = cellbus.publisher("t", DEFAULTS.withDeliveryTimeout(Duration.ofSeconds(1)));
        assertThatThrownBy(() -> impatient.publishAndWait(Message.text("late")))
                .matches(failure -> CellbusException.is(failure, Reason.DEADLINE_EXCEEDED))
                .hasMessageContaining(pushBack.name());
    }

    @Test
    void theLargestMessagePassesThroughASmallBuffer() {
        byte[] payload = new byte[Limits.PAYLOAD_BYTES];
        new Random(1).nextBytes(payload);
        cellbus.publisher("t", DEFAULTS.withBufferBytes(1000)).publishAndWait(Message.bytes(payload));
        assertThat(topic.log(0).get(0).payload().toByteArray()).isEqualTo(payload);
    }

    @Test
    void followsATopicMadeAgainWithOtherPartitions() {
        Publisher publisher = cellbus.publisher("t");
        publisher.publishAndWait(Message.text("old"));
        topic = new ModelTopic(5);
        for (String key : numbers(10)) {
            Message message = Message.text(key).withKey(key);
            assertThat(publisher.publishAndWait(message).partition()).isEqualTo(Partitioner.partitionOf(message, 5));
        }
        assertThat(topic.texts()).containsExactlyInAnyOrderElementsOf(numbers(10));
    }

    @Test
    void aMissingTopicFailsAtOnceAndWorksOnceItExists() {
        cell.on(TopicRpcs.GET_TOPIC, (request, call) -> call.fail(Reason.NOT_FOUND.because("No such topic.")));
        Publisher publisher = cellbus.publisher("t");
        assertThatThrownBy(() -> publisher.publishAndWait(Message.text("a"))).hasMessage("No such topic.");
        serveTopic();
        assertThat(publisher.publishAndWait(Message.text("b")).offset()).isZero();
    }

    @Test
    void closeGivesUpOnASilentCellAndSaysWhatMayBeStored() {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        cell.on(TopicRpcs.APPEND, (request, call) -> arrived.complete(null));
        Publisher publisher = cellbus.publisher("t", DEFAULTS.withCloseTimeout(BRIEF));
        CompletableFuture<Receipt> sent = publisher.publish(Message.text("a"));
        arrived.join();

        assertThatThrownBy(publisher::close).hasMessageContaining("closed before");
        assertThat(failureOf(sent).stored()).isEqualTo(Stored.UNKNOWN);
        assertThat(failureOf(publisher.publish(Message.text("b"))).reason()).isEqualTo(Reason.CLOSED);
    }

    @Test
    void aCallbackMayOverdrawTheBufferButNeverBlocks() {
        CompletableFuture<Void> attached = new CompletableFuture<>();
        answerAppends(append -> attached.thenApply(go -> topic.append(append)).join());
        Publisher publisher = cellbus.publisher("t", DEFAULTS.withBufferBytes(1000));
        List<CompletableFuture<Receipt>> chained = new ArrayList<>();
        CompletableFuture<Void> callback = publisher.publish(Message.text("a")).thenRun(() -> {
            assertThatThrownBy(publisher::flush).isInstanceOf(IllegalStateException.class);
            for (int i = 0; i < 4; i++) {
                chained.add(publisher.publish(Message.bytes(new byte[700])));
            }
        });
        attached.complete(null);
        callback.join();

        assertThat(chained.get(2).join().offset()).isEqualTo(3);
        assertThat(failureOf(chained.get(3)).reason()).isEqualTo(Reason.OVERLOADED);
        assertThatThrownBy(publisher::close).hasMessageContaining("buffer is full");
    }
}
