package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.schedule.Schedule;
import io.cellbus.pubsub.wire.PlainMessages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Scheduled, cancelled, expiring, unwanted and redriven messages, against a model, through restarts. */
class ReturningCursorTest {
    private static final RetryPolicy POLICY = new RetryPolicy(1_000_000, 1, 0, 0);
    private static final int PAGE = 3;

    private record Published(long dueMillis, long expireMillis) {}

    private static final class Model {
        final Order order;
        final boolean selective;
        final Random random;
        final List<Published> published = new ArrayList<>();
        final TreeMap<Long, LogBatch> log = new TreeMap<>();
        final TreeSet<Schedule.Run> schedule =
                new TreeSet<>(Comparator.comparingLong(Schedule.Run::dueMillis).thenComparingLong(Schedule.Run::end));
        final Set<Long> cancelled = new HashSet<>();
        final Set<Long> unwanted = new HashSet<>();
        final Set<Long> acked = new HashSet<>();
        final TreeSet<Long> dead = new TreeSet<>();
        final Set<Long> redriven = new HashSet<>();
        final TreeMap<Long, Long> leaseByOffset = new TreeMap<>();
        final List<CursorEntry> journal = new ArrayList<>();
        Cursor cursor;
        long now = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
        long lastLease;

        Model(Order order, boolean selective, long seed) {
            this.order = order;
            this.selective = selective;
            this.random = new Random(seed);
            this.cursor = cursor(new Progress(1, 0));
        }

        Cursor cursor(Progress progress) {
            Cursor made = new Cursor(0, order, POLICY, progress, new Spans.Budget(1 << 20));
            made.useInterest(selective ? Judging.subjects("") : null);
            return made;
        }

        void publish() {
            BatchBuilder batch = new BatchBuilder(0);
            long first = published.size();
            for (long offset = first, end = first + 1 + random.nextInt(6); offset < end; offset++) {
                Message message = Message.text("m").withKey("k" + random.nextInt(3));
                long due = random.nextBoolean() ? now + random.nextInt(-5, 30) : 0;
                long expire = random.nextInt(4) == 0 ? Math.max(due, now) + 1 + random.nextInt(20) : Long.MAX_VALUE;
                if (selective && random.nextBoolean()) {
                    message = message.withSubject("unwanted");
                    unwanted.add(offset);
                }
                if (due != 0) {
                    message = message.withDeliverTime(Instant.ofEpochMilli(due));
                    schedule.add(new Schedule.Run(0, offset, offset + 1, due));
                }
                batch.add(expire == Long.MAX_VALUE ? message : message.withExpireTime(Instant.ofEpochMilli(expire)));
                published.add(new Published(due, expire));
            }
            log.put(first, new LogBatch(first, 1, now, batch.build(Codec.NONE, Producer.NONE)));
        }

        void cancel() {
            schedule.stream()
                    .filter(run -> run.dueMillis() > now && random.nextBoolean())
                    .findFirst()
                    .ifPresent(run -> {
                        schedule.remove(run);
                        cancelled.add(run.start());
                    });
        }

        void unpark() {
            while (cursor.progress.parking().nextDueMillis() <= now && cursor.takesReturns()) {
                Parking parking = cursor.progress.parking();
                cursor.unpark(
                        Stream.concat(
                                        schedule.stream()
                                                .filter(run -> parking.isBefore(run.dueMillis(), run.start())
                                                        && run.dueMillis() <= now)
                                                .limit(PAGE),
                                        schedule.stream()
                                                .filter(run -> run.dueMillis() > now)
                                                .limit(1))
                                .toList(),
                        now,
                        PAGE);
            }
        }

        void pull() {
            cursor.logGrewTo(published.size());
            cursor.verdicts.advanceTo(now);
            unpark();
            Selection selection = new Selection(
                    new Allowance(1 + random.nextInt(8), 10_000), ++lastLease, Selection.Prefetch.NEVER, 1);
            Sieve sieve = new Sieve(cursor, now);
            while (selection.allowance.hasRoom() && cursor.wanted() != Cursor.NOTHING) {
                long uncovered = sieve.wantedCancellations();
                if (uncovered != Cursor.NOTHING) {
                    sieve.learn(new Schedule.Cancellations(uncovered, uncovered + 2, cancelled));
                }
                cursor.take(log.floorEntry(cursor.wanted()).getValue(), selection, sieve);
                Judging.asAsked(sieve, cursor, log);
            }
            cursor.endPull(selection.lease);
            for (TopicMessage message : PlainMessages.of(selection.deliveries)) {
                long offset = message.getOffset();
                assertThat(published.get((int) offset).dueMillis()).isLessThanOrEqualTo(now);
                assertThat(redriven.contains(offset)
                                || published.get((int) offset).expireMillis() > now)
                        .isTrue();
                assertThat(offset)
                        .isNotIn(unwanted)
                        .isNotIn(cancelled)
                        .isNotIn(acked)
                        .isNotIn(dead);
                assertThat(message.getAttempt()).isOne();
                assertThat(leaseByOffset.put(offset, lastLease)).isNull();
            }
        }

        void settleOne(boolean succeeds) {
            Map.Entry<Long, Long> held = leaseByOffset.pollFirstEntry();
            if (held == null) {
                return;
            }
            long offset = held.getKey();
            if (succeeds) {
                assertThat(cursor.verdicts.ack(held.getValue(), offset, offset + 1))
                        .isEmpty();
            } else {
                cursor.verdicts.nack(
                        held.getValue(),
                        offset,
                        offset + 1,
                        before -> POLICY.afterNack(before, OptionalLong.empty(), "no", now));
                cursor.buried(offset, offset + 1);
            }
            (succeeds ? acked : dead).add(offset);
        }

        void redrive() {
            save(false);
            Long offset = dead.pollFirst();
            if (offset != null) {
                redriven.add(offset);
                cursor.redrive(offset);
            }
        }

        void save(boolean whole) {
            if (whole) {
                journal.clear();
            }
            journal.add((whole ? cursor.progress.takeSnapshot() : cursor.progress.takeChanges()).build());
        }

        void restart() {
            save(random.nextInt(3) == 0);
            Progress progress = new Progress(1, 0);
            journal.forEach(progress::replay);
            cursor = cursor(progress);
            leaseByOffset.clear();
        }

        void step() {
            switch (random.nextInt(14)) {
                case 0, 1 -> publish();
                case 2, 3, 4 -> pull();
                case 5, 6, 7 -> settleOne(true);
                case 8 -> settleOne(false);
                case 9 -> cancel();
                case 10 -> redrive();
                case 11 -> restart();
                default -> now += random.nextInt(8);
            }
        }

        void drain() {
            for (int round = 0; round <= published.size(); round++) {
                pull();
                while (!leaseByOffset.isEmpty()) {
                    settleOne(true);
                }
            }
        }

        /** Whatever is due has been acknowledged, unless it is dead, cancelled or counted as skipped or expired. */
        void requireNothingOwed() {
            long expired = 0;
            long skipped = 0;
            for (long offset = 0; offset < published.size(); offset++) {
                Published message = published.get((int) offset);
                if (unwanted.contains(offset)) {
                    skipped += message.dueMillis() <= now && !cancelled.contains(offset) ? 1 : 0;
                } else if (message.dueMillis() <= now
                        && !acked.contains(offset)
                        && !dead.contains(offset)
                        && !cancelled.contains(offset)) {
                    assertThat(message.expireMillis())
                            .as("the expiry of %d", offset)
                            .isLessThanOrEqualTo(now);
                    assertThat(cursor.progress.undelivered.hasExpired(offset)).isTrue();
                    expired++;
                }
            }
            assertThat(cursor.progress.undelivered.expired()).isEqualTo(expired);
            assertThat(cursor.progress.skips.toEntry().getSkipped()).isEqualTo(skipped);
            assertThat(cursor.progress.floor()).isEqualTo(published.size());
        }
    }

    @Property(tries = 300, seed = "3")
    void deliversEachMessageInItsTimeAndOnce(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int order, @ForAll boolean selective) {
        Model model = new Model(Order.forNumber(order), selective, seed);
        for (int step = 0; step < 200; step++) {
            model.step();
        }
        model.drain();
        model.requireNothingOwed();
        model.now += 30;
        model.drain();
        model.requireNothingOwed();
    }

    @Example
    void parkedMessagesLeaveOneRange() {
        Model model = new Model(Order.NONE, false, 1);
        for (int batch = 0; batch < 100; batch++) {
            model.publish();
        }
        model.drain();
        assertThat(model.acked.size()).isLessThan(model.published.size());
        assertThat(model.cursor.progress.takeSnapshot().getSettledList())
                .containsExactly(0L, (long) model.published.size());
    }
}
