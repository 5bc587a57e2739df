package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.client.Holdings.Claim;
import io.cellbus.client.Lease.Ruling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class HoldingsTest {
    private static final ConsumerOptions OPTIONS = ConsumerOptions.defaults();

    private final Window window = new Window(OPTIONS);
    private long now;

    private Holdings holding(Deliveries.Builder deliveries, boolean concurrent) {
        Holdings holdings = new Holdings(OPTIONS, () -> now);
        holdings.add(new Parcel(deliveries.build(), concurrent, window, now));
        return holdings;
    }

    private static List<String> described(List<Ruling> rulings) {
        return rulings.stream()
                .map(Ruling::settlement)
                .flatMap(each -> each.getRangesList().stream()
                        .map(range -> each.getVerdict() + " " + range.getStart() + "-" + range.getEnd()))
                .toList();
    }

    @Test
    void aConsumerIsHungFromMaxHoldUntilAHandlerReturns() {
        Holdings holdings = holding(Batches.deliveries(Order.NONE).addDeliveries(Batches.delivery(0, "..")), false);
        Claim claim = new Claim();
        holdings.advance(claim);
        holdings.extensions(Duration.ZERO);
        assertThat(holdings.hung()).isFalse();

        now += OPTIONS.maxHold().toNanos() + 1;
        holdings.extensions(Duration.ZERO);
        assertThat(holdings.hung()).isTrue();

        holdings.ack(claim);
        assertThat(holdings.hung()).isFalse();
    }

    @Test
    void onlyTheDeliveredRangesAreHandledAndTheirAcksMerge() {
        Holdings holdings = holding(
                Batches.deliveries(Order.NONE)
                        .addDeliveries(Batches.delivery(10, "........")
                                .setRanges(0, Batches.range(11, 13, 1))
                                .addRanges(Batches.range(13, 14, 2))
                                .addRanges(Batches.range(16, 17, 1))),
                false);
        List<String> seen = new ArrayList<>();
        for (Claim claim = new Claim(); holdings.advance(claim); holdings.ack(claim)) {
            seen.add(claim.message().message().payloadText() + "#"
                    + claim.message().attempt());
        }
        assertThat(seen).containsExactly("11#1", "12#1", "13#2", "16#1");
        assertThat(described(holdings.takeUnsent())).containsExactly("ACK 11-14", "ACK 16-17");
    }

    @Test
    void manySmallDeliveriesAreSettledInSeveralCalls() {
        Deliveries.Builder deliveries = Batches.deliveries(Order.NONE);
        for (int offset = 0; offset <= Holdings.RANGES_PER_CALL; offset++) {
            deliveries.addDeliveries(Batches.delivery(offset, "."));
        }
        Holdings holdings = holding(deliveries, false);
        holdings.releaseUntried();
        assertThat(holdings.takeUnsent()).hasSize(Holdings.RANGES_PER_CALL);
        assertThat(holdings.takeUnsent()).hasSize(1);
    }

    @Test
    void aLostLeaseIsNotHandledNorIsTheRestOfItsKey() {
        Holdings holdings = holding(Batches.deliveries(Order.KEY).addDeliveries(Batches.delivery(0, "aba")), false);
        holdings.extensions(Duration.ZERO)
                .get(0)
                .lease()
                .lose(List.of(OffsetRange.newBuilder().setEnd(1).build()));
        Claim claim = new Claim();
        while (holdings.advance(claim)) {
            holdings.ack(claim);
        }
        assertThat(described(holdings.takeUnsent())).containsExactly("ACK 1-2", "RELEASE 0-1", "RELEASE 2-3");
    }

    @Test
    void aHungHandlerLosesItsMessageAndThoseBehindItGoBackUntried() {
        Holdings holdings = holding(Batches.deliveries(Order.NONE).addDeliveries(Batches.delivery(0, "...")), false);
        holdings.advance(new Claim());
        Duration age = Duration.ofSeconds(1);
        assertThat(holdings.extensions(age)).isEmpty();
        now += OPTIONS.maxHold().toNanos();
        assertThat(described(holdings.extensions(age))).containsExactly("EXTEND 0-3");
        now++;
        assertThat(holdings.extensions(age)).isEmpty();
        assertThat(described(holdings.takeUnsent())).containsExactly("RELEASE 1-3");
    }

    @Test
    void theWindowGrowsForAFastHandlerAndShrinksForASlowOne() {
        assertThat(window.lend().getCreditMessages()).isEqualTo(2);
        window.giveBack(2, 0);
        for (int i = 0; i < 10; i++) {
            window.paced(1000, 1000);
        }
        assertThat(window.lend().getCreditMessages()).isEqualTo(OPTIONS.maxMessages());
        window.giveBack(OPTIONS.maxMessages(), 0);
        for (int i = 0; i < 10; i++) {
            window.paced(100, Duration.ofSeconds(1).toNanos());
        }
        assertThat(window.lend().getCreditMessages()).isEqualTo(50);
    }

    @Test
    void aShrunkWindowKeepsCreditsAndStillReportsEveryFinishedMessage() {
        window.paced(1000, 1000);
        assertThat(window.lend().getCreditMessages()).isEqualTo(8);
        window.took(8);
        window.paced(1, Duration.ofMinutes(1).toNanos());
        window.giveBack(7, 0);
        assertThat(window.lend())
                .returns(1, credits -> credits.getCreditMessages())
                .returns(7, credits -> credits.getFinishedMessages());
        window.giveBack(1, 0);
        assertThat(window.lend().getFinishedMessages()).isEqualTo(1);
    }

    @Property(tries = 500, seed = "11")
    void eachMessageGetsOneVerdictAndStrandsKeepTheirOrder(@ForAll long seed) {
        Random random = new Random(seed);
        Order order = List.of(Order.NONE, Order.KEY, Order.PARTITION).get(random.nextInt(3));
        Deliveries.Builder deliveries = Batches.deliveries(order);
        for (int partition = 0; partition < 3; partition++) {
            StringBuilder keys = new StringBuilder();
            random.ints(10, 0, 3).forEach(pick -> keys.append("ab.".charAt(pick)));
            deliveries.addDeliveries(
                    Batches.delivery(10L * partition, keys.toString()).setPartition(partition % 2));
        }
        List<Claim> threads =
                Stream.generate(Claim::new).limit(1 + random.nextInt(4)).toList();
        Holdings holdings = holding(deliveries, threads.size() > 1);

        Set<Claim> busy = new HashSet<>();
        Set<Object> barred = new HashSet<>();
        Map<Object, Long> lastOffsets = new HashMap<>();
        Map<Long, Verdict> handled = new HashMap<>();
        Map<Long, Verdict> told = new HashMap<>();
        for (int step = 0; step < 1000; step++) {
            Claim claim = threads.get(random.nextInt(threads.size()));
            if (busy.remove(claim)) {
                boolean acked = random.nextInt(8) > 0;
                handled.put(claim.message().offset(), acked ? Verdict.ACK : Verdict.NACK);
                if (acked) {
                    barred.remove(strand(order, claim.message()));
                    holdings.ack(claim);
                } else {
                    holdings.nack(claim, Settlement.newBuilder());
                }
            } else if (holdings.advance(claim)) {
                busy.add(claim);
                Object strand = strand(order, claim.message());
                assertThat(barred.add(strand)).as("neither running nor failed").isTrue();
                assertThat(claim.message().offset()).isGreaterThan(lastOffsets.getOrDefault(strand, -1L));
                lastOffsets.put(strand, claim.message().offset());
            }
            if (step % 7 == 0) {
                confirm(holdings, told);
            }
        }

        assertThat(told).hasSize(30).containsAllEntriesOf(handled);
        told.keySet().removeAll(handled.keySet());
        assertThat(told.values()).allMatch(verdict -> verdict == Verdict.RELEASE && order != Order.NONE);
        assertThat(holdings.unconfirmed()).isZero();
        assertThat(holdings.extensions(Duration.ZERO)).isEmpty();
    }

    private static Object strand(Order order, Received received) {
        if (order == Order.PARTITION) {
            return received.partition();
        }
        return order == Order.KEY && received.message().key() != null
                ? received.message().key()
                : received;
    }

    private static void confirm(Holdings holdings, Map<Long, Verdict> told) {
        List<Ruling> rulings = holdings.takeUnsent();
        for (Ruling ruling : rulings) {
            for (OffsetRange range : ruling.settlement().getRangesList()) {
                for (long offset = range.getStart(); offset < range.getEnd(); offset++) {
                    assertThat(told.put(offset, ruling.settlement().getVerdict()))
                            .isNull();
                }
            }
        }
        holdings.confirmed(rulings);
    }
}
