package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.api.v1.Verdict;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.GrpcStream;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The Receive stream. A pull that gets the next message shows that the stream did not take it. */
class ReceiveTest extends SharedCellTest {
    private Grpc grpc;
    private GrpcStream<ReceiveRequest, Deliveries> stream;

    @BeforeEach
    void open() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());
        grpc = new Grpc(api);
        stream = grpc.open(SubscriptionRpcs.RECEIVE);
    }

    @AfterEach
    void close() {
        grpc.close();
    }

    @Test
    void messageCreditsBoundTheStream() {
        api.publishTexts("t", numbers(0, 10));
        stream.send(credits(3).setSubscription("s").setPlain(true).build());
        assertThat(receive(3)).isEqualTo(numbers(0, 3));
        assertThat(texts(api.take("s", 1))).containsExactly("3");

        stream.send(credits(2).build());
        assertThat(receive(2)).isEqualTo(numbers(4, 6));
        assertThat(texts(api.pull("s"))).isEqualTo(numbers(6, 10));

        stream.send(credits(1).build());
        api.publishTexts("t", List.of("live"));
        assertThat(receive(1)).containsExactly("live");
    }

    @Test
    void oneMessageMayOverdrawTheByteCredits() {
        api.publishTexts("t", Collections.nCopies(4, Bodies.noiseText(1, 10_000)));
        Deliveries first = stream.ask(credits(100)
                .setSubscription("s")
                .setPlain(true)
                .setCreditBytes(100)
                .build());
        assertThat(first.getMessagesList()).extracting(TopicMessage::getOffset).containsExactly(0L);
        assertThat(first.getBytes()).isGreaterThanOrEqualTo(10_000);
        assertThat(api.take("s", 1)).extracting(Seen::offset).containsExactly(1L);

        Deliveries second =
                stream.ask(credits(1).setCreditBytes(first.getBytes()).build());
        assertThat(second.getMessagesList()).extracting(TopicMessage::getOffset).containsExactly(2L);
        assertThat(api.pull("s")).extracting(Seen::offset).containsExactly(3L);
    }

    @Test
    void rangesAreSettledAfterTheStreamHasGone() {
        api.publishTexts("t", numbers(0, 6));
        Delivery delivery = stream.ask(credits(6).setSubscription("s").build()).getDeliveries(0);
        assertThat(Batches.texts(delivery.getBatch())).isEqualTo(numbers(0, 6));
        assertThat(delivery.getRangesList())
                .containsExactly(
                        DeliveredRange.newBuilder().setEnd(6).setAttempt(1).build());
        stream.close();
        assertThat(api.pull("s")).isEmpty();

        SettleRequest request = SettleRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setSubscription("s")
                .addSettlements(settlement(delivery, Verdict.ACK, 0, 4))
                .addSettlements(settlement(delivery, Verdict.NACK, 4, 5))
                .addSettlements(settlement(delivery, Verdict.RELEASE, 5, 6))
                .build();
        assertThat(grpc.call(SubscriptionRpcs.SETTLE, request).getExpiredList()).isEmpty();
        assertThat(api.take("s", 2))
                .map(seen -> seen.text() + " on attempt " + seen.attempt())
                .containsExactlyInAnyOrder("4 on attempt 2", "5 on attempt 1");
        assertThat(api.lag("s")).isEqualTo(2);
    }

    @Test
    void deletingTheSubscriptionEndsTheStream() throws Exception {
        api.publishTexts("t", List.of("a"));
        stream.ask(credits(10).setSubscription("s").build());
        ok(api.delete("/subscriptions/s"));
        Grpc.refused(stream::awaitEnd, Reason.NOT_FOUND);
    }

    private ReceiveRequest.Builder credits(int messages) {
        return ReceiveRequest.newBuilder().setWorkspace(api.workspace()).setCreditMessages(messages);
    }

    private List<String> receive(int count) {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            stream.next().getMessagesList().forEach(message -> texts.add(message.getText()));
        }
        return texts;
    }

    private static Settlement.Builder settlement(Delivery delivery, Verdict verdict, long start, long end) {
        return Settlement.newBuilder()
                .setTicket(delivery.getTicket())
                .setVerdict(verdict)
                .addRanges(OffsetRange.newBuilder().setStart(start).setEnd(end));
    }
}
