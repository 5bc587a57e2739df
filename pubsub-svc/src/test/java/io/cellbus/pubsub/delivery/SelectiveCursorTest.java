package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.stored.SkipsEntry;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.wire.PlainMessages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A cursor with subjects and a filter. */
class SelectiveCursorTest {
    private static final RetryPolicy POLICY = new RetryPolicy(1_000_000, 1000, 0, 0);
    private static final List<String> SUBJECTS = List.of("eu.paid", "eu.de.paid", "us.paid", "eu");
    private static final List<Message> PAYLOADS = List.of(
            Message.json("{\"big\": true}"),
            Message.json("{\"big\": false}"),
            Message.json("{\"big\": 1}"),
            Message.text("{big"));

    private final TreeMap<Long, LogBatch> log = new TreeMap<>();
    private final List<CursorEntry> journal = new ArrayList<>();
    private Order order = Order.NONE;
    private Cursor cursor = cursor(Judging.subjects("yes"));
    private long lastLease;

    private Cursor cursor(@Nullable Interest interest) {
        Progress progress = new Progress(1, 0);
        journal.forEach(progress::replay);
        Cursor loaded = new Cursor(0, order, POLICY, progress, new Spans.Budget(1 << 26));
        loaded.useInterest(interest);
        return loaded;
    }

    /** The subjects eu.*.# and the filter payload.big. */
    private static @Nullable Interest bigInEurope() {
        Term big = Term.newBuilder()
                .setPath(Term.Path.newBuilder().addSteps(Term.Step.newBuilder().setName("big")))
                .build();
        Term isTrue = Term.newBuilder()
                .setFunction(Term.Function.IS_TRUE)
                .addArguments(big)
                .build();
        return Interest.of(Subscription.newBuilder()
                .addSubjects("eu.*.#")
                .setFilter("payload.big IS TRUE")
                .setFilterTree(ExpressionTrees.of(isTrue).toByteString())
                .build());
    }

    private long end() {
        return log.isEmpty() ? 0 : log.lastEntry().getValue().endOffset();
    }

    private void publish(List<Message> messages) {
        BatchBuilder batch = new BatchBuilder(0);
        messages.forEach(batch::add);
        log.put(end(), new LogBatch(end(), 1, 1, batch.build(Codec.LZ4, Producer.NONE)));
    }

    private void publishUnder(String... subjects) {
        publish(Stream.of(subjects).map(Message.text("m")::withSubject).toList());
    }

    private List<Long> pull(int max) {
        cursor.logGrewTo(end());
        cursor.verdicts.advanceTo(1);
        Selection selection = new Selection(new Allowance(max, Limits.MIB), ++lastLease, Selection.Prefetch.NEVER, 1);
        Sieve sieve = new Sieve(cursor, 1);
        while (selection.allowance.hasRoom() && cursor.wanted() != Cursor.NOTHING) {
            cursor.take(log.floorEntry(cursor.wanted()).getValue(), selection, sieve);
            Judging.asAsked(sieve, cursor, log);
        }
        cursor.endPull(selection.lease);
        return PlainMessages.of(selection.deliveries).stream()
                .map(TopicMessage::getOffset)
                .toList();
    }

    private void ack(long offset) {
        assertThat(cursor.verdicts.ack(lastLease, offset, offset + 1)).isEmpty();
    }

    private void nack(long offset) {
        cursor.verdicts.nack(
                lastLease, offset, offset + 1, before -> POLICY.afterNack(before, OptionalLong.empty(), "no", 1));
        cursor.verdicts.releaseBehindNacks();
    }

    private void nackForAnHour(long offset) {
        cursor.verdicts.nack(
                lastLease, offset, offset + 1, before -> POLICY.afterNack(before, OptionalLong.of(3_600_000), "no", 1));
    }

    private void skipAhead() {
        cursor.logGrewTo(end());
        Selection selection = new Selection(new Allowance(1, Limits.MIB), ++lastLease, Selection.Prefetch.NEVER, 1);
        selection.skipInTopic = "t";
        Sieve sieve = new Sieve(cursor, 1);
        while (cursor.wantedToSkip() != Cursor.NOTHING) {
            cursor.take(log.floorEntry(cursor.wantedToSkip()).getValue(), selection, sieve);
            Judging.asAsked(sieve, cursor, log);
        }
    }

    private CursorEntry save() {
        journal.add(cursor.progress.takeChanges().build());
        return journal.getLast();
    }

    @Property(tries = 60, seed = "5")
    void givesWhatBruteForceGivesThroughCrashes(@ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int ordering) {
        // jqwik keeps one instance for all tries.
        SelectiveCursorTest fresh = new SelectiveCursorTest();
        fresh.order = Order.forNumber(ordering);
        fresh.compareWithBruteForce(new Random(seed));
    }

    private void compareWithBruteForce(Random random) {
        cursor = cursor(bigInEurope());
        List<Long> wanted = new ArrayList<>();
        List<Long> acked = new ArrayList<>();
        int[] inEuropeByPayload = new int[PAYLOADS.size()];
        for (int step = 0; step < 40 || cursor.progress.floor() < end(); step++) {
            assertThat(step).isLessThan(5000);
            if (step < 40) {
                List<Message> batch = new ArrayList<>();
                for (int left = 1 + random.nextInt(random.nextInt(20) == 0 ? 2500 : 10); left > 0; left--) {
                    int subject = random.nextInt(SUBJECTS.size());
                    int payload = random.nextInt(PAYLOADS.size());
                    inEuropeByPayload[payload] += subject < 2 ? 1 : 0;
                    if (subject < 2 && payload == 0) {
                        wanted.add(end() + batch.size());
                    }
                    batch.add(PAYLOADS.get(payload)
                            .withSubject(SUBJECTS.get(subject))
                            .withKey("k" + random.nextInt(3)));
                }
                publish(batch);
            }
            List<Long> held = pull(1 + random.nextInt(40));
            boolean crashes = random.nextInt(6) == 0;
            for (long offset : held.subList(0, crashes ? held.size() / 2 : held.size())) {
                ack(offset);
                acked.add(offset);
            }
            if (!held.isEmpty()) {
                save();
            }
            if (crashes) {
                cursor = cursor(bigInEurope());
            }
        }
        assertThat(acked).isEqualTo(wanted);
        assertThat(cursor.progress.skips.toEntry())
                .extracting(SkipsEntry::getSkipped, SkipsEntry::getWrongType, SkipsEntry::getNotJson)
                .containsExactly(end() - wanted.size(), (long) inEuropeByPayload[2], (long) inEuropeByPayload[3]);
    }

    @Test
    void alternatingMatchesAndSkipsAreSavedAsOneRange() {
        for (int batch = 0; batch < 1000; batch++) {
            publishUnder("yes");
            publishUnder("no", "yes", "no");
        }

        List<Long> held = pull(10_000);
        assertThat(held).hasSize(2000);
        assertThat(save().getSettledList()).isEmpty();
        assertThat(cursor.trailingBelow(end())).isEqualTo(2000);

        held.forEach(this::ack);
        assertThat(save().getSettledList()).containsExactly(0L, 4000L);
    }

    @Test
    void aLongUnmatchedRunDoesNotWaitForTheMessageBeforeIt() {
        publishUnder("yes");
        publish(Collections.nCopies(50_000, Message.text("m")));

        assertThat(pull(10)).containsExactly(0L);
        assertThat(cursor.progress.unsettledBelow(end())).isLessThan(5000);
        assertThat(save().getSettledList()).hasSize(2);
    }

    @Test
    void aRetryThatNoLongerMatchesHoldsNothingBack() {
        order = Order.PARTITION;
        cursor = cursor(null);
        publishUnder("old", "old", "new");
        assertThat(pull(1)).containsExactly(0L);
        nackForAnHour(0);

        cursor.useInterest(Judging.subjects("new"));

        assertThat(pull(10)).containsExactly(2L);
    }

    @Test
    void norDoesOneThatWasInFlightAtTheChange() {
        order = Order.PARTITION;
        cursor = cursor(null);
        publishUnder("old", "new");
        assertThat(pull(1)).containsExactly(0L);

        cursor.useInterest(Judging.subjects("new"));
        nackForAnHour(0);

        assertThat(pull(10)).containsExactly(1L);
    }

    @Test
    void aRetryThatStillMatchesKeepsItsPlace() {
        order = Order.PARTITION;
        cursor = cursor(null);
        publishUnder("new", "old", "new");
        assertThat(pull(1)).containsExactly(0L);
        nackForAnHour(0);

        cursor.useInterest(Judging.subjects("new"));

        assertThat(pull(10)).isEmpty();
        assertThat(cursor.progress.unsettledBelow(end())).isEqualTo(2);
    }

    @Test
    void skippingAheadPassesAFormerMatch() {
        publishUnder("no", "yes", "no");
        publishUnder("yes", "new", "no");
        skipAhead();
        assertThat(cursor.progress.floor()).isOne();

        cursor.useInterest(Judging.subjects("new"));
        skipAhead();

        assertThat(cursor.progress.floor()).isEqualTo(4);
    }

    @Test
    void aChangedFilterCountsTheFaultsOfWhatWasJudgedBefore() {
        cursor = cursor(Judging.subjects("#"));
        publish(Collections.nCopies(1000, PAYLOADS.get(2).withSubject("eu.paid")));
        assertThat(pull(1)).containsExactly(0L);
        ack(0);

        cursor.useInterest(bigInEurope());

        assertThat(pull(10)).isEmpty();
        assertThat(cursor.progress.skips.toEntry())
                .extracting(SkipsEntry::getSkipped, SkipsEntry::getWrongType)
                .containsExactly(999L, 999L);
    }

    @Test
    void aChangeAppliesToWhatWaitsAndNotToWhatWasSkipped() {
        publishUnder("yes", "new", "yes", "yes");
        assertThat(pull(2)).containsExactly(0L, 2L);
        nack(0);

        cursor.useInterest(Judging.subjects("new"));
        ack(2);
        publishUnder("new", "yes");

        assertThat(pull(10)).containsExactly(4L);
        ack(4);
        assertThat(cursor.progress.floor()).isEqualTo(6);
        assertThat(save().getSkips().getSkipped()).isEqualTo(4);
    }
}
