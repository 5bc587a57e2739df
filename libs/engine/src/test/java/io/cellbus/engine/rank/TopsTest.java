package io.cellbus.engine.rank;

import static io.cellbus.engine.held.Rig.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.stored.Closing;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.TopNode.Ranking;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.held.Rig;
import io.cellbus.engine.held.Rig.Change;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

/** Rankings against a stable sort. A row is a key, a time, a decimal, a text and a mark that tells ties apart. */
class TopsTest {
    private static final int KEY = 0;
    private static final int TIME = 1;
    private static final int AMOUNT = 2;
    private static final int NAME = 3;
    private static final List<Term.Type> TYPES =
            List.of(Term.Type.INTEGER, Term.Type.TIMESTAMP, Term.Type.DECIMAL, Term.Type.TEXT, Term.Type.INTEGER);

    /** Some differ only past what an abbreviation holds. */
    private static final List<@Nullable Object> AMOUNTS = row(
            null, -3L, 0L, new BigDecimal("1.5"), new BigDecimal("1.50"), new BigDecimal("1.50000000000000000000001"));

    private static final List<@Nullable Object> NAMES = row(null, "", "a", "é", "same start 1", "same start 2");

    private final List<List<@Nullable Object>> held = new ArrayList<>();
    private Random random = new Random(0);
    private long cause;

    @Property(seed = "1", tries = 400)
    void anUpdatingTopIsRightAfterEveryBatchAndGivesNothingNeedless(@ForAll long seed) {
        TopNode top = sorted(begin(seed)).build();
        boolean updating = random.nextBoolean();
        Rig rig = rig(top, updating);
        for (int step = 0; step < 12; step++) {
            List<Change> given = rig.send(0, changes(updating, 0));
            rig.assertResultIs(ranked(top));
            for (int i = 1; i < given.size(); i++) {
                boolean sameCause = given.get(i).cause() == given.get(i - 1).cause();
                assertThat(sameCause
                                && given.get(i).retraction()
                                && !given.get(i - 1).retraction())
                        .isFalse();
            }
        }
        if (updating) {
            rig.send(0, held.stream().map(row -> new Change(row, true, cause++)).toList());
            assertThat(rig.result()).isEmpty();
            assertThat(rig.stateBytes()).isZero();
        }
    }

    @Property(seed = "2", tries = 150)
    void theEndGivesTheRowsInOrder(@ForAll long seed) {
        TopNode top = sorted(begin(seed))
                .clearPartition()
                .setClosing(Closing.newBuilder().setAtEnd(true))
                .build();
        boolean updating = random.nextBoolean();
        Rig rig = rig(top, updating);
        for (int step = 0; step < 10; step++) {
            assertThat(rig.send(0, changes(updating, 0))).isEmpty();
        }
        rig.advance(Operator.END_OF_TIME);
        assertThat(rig.result()).isEqualTo(ranked(top));
        assertThat(rig.stateBytes()).isZero();
    }

    @Property(seed = "3", tries = 100)
    void aWindowIsGivenAsItCloses(@ForAll long seed) {
        TopNode top = sorted(begin(seed))
                .addPartition(TIME)
                .setClosing(Closing.newBuilder().setWindowEnd(TIME))
                .build();
        Rig rig = rig(top, false);
        for (long watermark = 0; watermark < 10; watermark++) {
            rig.send(0, changes(false, watermark));
            long end = watermark;
            assertThat(rig.advance(end)).allMatch(change -> change.cause() == RowBatch.causeAt(end));
            rig.assertResultIs(
                    ranked(top).stream().filter(row -> timeOf(row) <= end).toList());
        }
        rig.advance(Math.max(10, rig.operator().pendingUntil()));
        rig.assertResultIs(ranked(top));
        assertThat(rig.stateBytes()).isZero();
    }

    @Property(seed = "4", tries = 150)
    void theEarliestRowsAreGivenOnceTheWatermarkHasPassed(@ForAll long seed) {
        TopNode top = sorted(begin(seed).addOrder(SortKey.newBuilder().setColumn(TIME)))
                .setEventTime(TIME)
                .build();
        Rig rig = rig(top, false);
        List<Long> late = new ArrayList<>();
        for (long step = 0; step < 12; step++) {
            long watermark = step / 2;
            rig.advance(watermark);
            rig.assertResultIs(
                    ranked(top).stream().filter(row -> timeOf(row) < watermark).toList());
            int before = held.size();
            List<Change> changes = changes(false, watermark - 1);
            held.subList(before, held.size()).removeIf(row -> timeOf(row) < watermark);
            changes.stream()
                    .filter(change -> timeOf(change.row()) < watermark)
                    .forEach(change -> late.add(change.cause()));
            assertThat(rig.send(0, changes)).isEmpty();
        }
        rig.advance(Math.max(6, rig.operator().pendingUntil()));
        rig.assertResultIs(ranked(top));
        assertThat(rig.rejected()).isEqualTo(late);
    }

    @Property(seed = "5", tries = 60)
    void theFirstToArriveAreGivenAtOnce(@ForAll long seed) {
        TopNode top = begin(seed).setArrival(true).build();
        Rig rig = rig(top, false);
        for (int step = 0; step < 8; step++) {
            rig.send(0, changes(false, 0));
            rig.assertResultIs(ranked(top));
        }
    }

    @Example
    void aLimitBoundsTheMemory() {
        Rig rig = rig(topThree().setClosing(Closing.newBuilder().setAtEnd(true)).build(), false);
        rig.send(0, rising(0, 3));
        long bytes = rig.stateBytes();

        rig.send(0, rising(3, 500));

        assertThat(rig.stateBytes()).isEqualTo(bytes);
    }

    @Example
    void anUpdateThatKeepsItsRankChangesOneRow() {
        Rig rig = rig(topThree().setWithRank(true).build(), true);
        rig.send(0, rising(0, 5));

        List<Change> given = rig.send(0, List.of(new Change(scored(4), true, 9), new Change(scored(7), false, 9)));

        assertThat(given)
                .containsExactly(
                        new Change(row(0L, 0L, 4L, "", 0L, 1L), true, 9),
                        new Change(row(0L, 0L, 7L, "", 0L, 1L), false, 9));
    }

    private static TopNode.Builder topThree() {
        return TopNode.newBuilder()
                .setRanking(Ranking.ROW_NUMBER)
                .setLast(3)
                .addOrder(SortKey.newBuilder().setColumn(AMOUNT).setDescending(true));
    }

    private static List<Change> rising(long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(i -> new Change(scored(i), false, i))
                .toList();
    }

    private static List<@Nullable Object> scored(long amount) {
        return row(0L, 0L, amount, "", 0L);
    }

    private TopNode.Builder begin(long seed) {
        random = new Random(seed);
        held.clear();
        TopNode.Builder top = TopNode.newBuilder()
                .setRankingValue(random.nextInt(1, 4))
                .setSkip(random.nextBoolean() ? 0 : random.nextInt(4))
                .setLast(random.nextInt(6) == 0 ? Long.MAX_VALUE : random.nextInt(7))
                .setWithRank(random.nextBoolean());
        return random.nextBoolean() ? top.addPartition(KEY) : top;
    }

    private TopNode.Builder sorted(TopNode.Builder top) {
        for (int left = random.nextInt(3); left > 0; left--) {
            top.addOrderBuilder()
                    .setColumn(random.nextInt(NAME + 1))
                    .setDescending(random.nextBoolean())
                    .setNullsFirst(random.nextBoolean());
        }
        return top;
    }

    private Rig rig(TopNode top, boolean inputUpdates) {
        PlanNode input = PlanNode.newBuilder()
                .addAllTypes(TYPES)
                .setUpdating(inputUpdates)
                .build();
        PlanNode.Builder node =
                input.toBuilder().setTop(top).setUpdating(top.getWhenCase() == TopNode.WhenCase.WHEN_NOT_SET);
        if (top.getWithRank()) {
            node.addTypes(Term.Type.INTEGER);
        }
        return new Rig(Tops::of, node.build(), List.of(input), random);
    }

    private List<Change> changes(boolean updating, long leastTime) {
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(1, 7); left > 0; left--) {
            cause += updating ? random.nextInt(2) : 1;
            if (updating && !held.isEmpty() && random.nextInt(3) == 0) {
                int latestTwin = held.lastIndexOf(held.get(random.nextInt(held.size())));
                changes.add(new Change(held.remove(latestTwin), true, cause));
            } else {
                held.add(
                        updating && !held.isEmpty() && random.nextInt(5) == 0
                                ? held.get(random.nextInt(held.size()))
                                : row(
                                        any(row(null, 1L, 2L)),
                                        leastTime + random.nextInt(4),
                                        any(AMOUNTS),
                                        any(NAMES),
                                        cause));
                changes.add(new Change(held.getLast(), false, cause));
            }
        }
        return changes;
    }

    private @Nullable Object any(List<@Nullable Object> values) {
        return values.get(random.nextInt(values.size()));
    }

    private static long timeOf(List<@Nullable Object> row) {
        return (Long) Objects.requireNonNull(row.get(TIME));
    }

    private List<List<@Nullable Object>> ranked(TopNode top) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        boolean newestFirst = top.getRanking() == Ranking.ROW_NUMBER
                && top.getOrderCount() == 1
                && top.getOrder(0).getColumn() == TIME
                && top.getOrder(0).getDescending();
        var partitions = (newestFirst ? held.reversed() : held)
                .stream()
                        .sorted((first, second) -> compare(top, first, second))
                        .collect(Collectors.groupingBy(row ->
                                top.getPartitionList().stream().map(row::get).toList()));
        for (List<List<@Nullable Object>> partition : partitions.values()) {
            long rank = 0;
            for (int i = 0; i < partition.size(); i++) {
                if (i == 0
                        || top.getRanking() == Ranking.ROW_NUMBER
                        || compare(top, partition.get(i - 1), partition.get(i)) != 0) {
                    rank = top.getRanking() == Ranking.DENSE_RANK ? rank + 1 : i + 1;
                }
                if (rank > top.getSkip() && rank <= top.getLast()) {
                    rows.add(new ArrayList<>(partition.get(i)));
                    if (top.getWithRank()) {
                        rows.getLast().add(rank);
                    }
                }
            }
        }
        return rows;
    }

    private static int compare(TopNode top, List<@Nullable Object> first, List<@Nullable Object> second) {
        for (SortKey key : top.getOrderList()) {
            Object one = first.get(key.getColumn());
            Object other = second.get(key.getColumn());
            int sign = one == null || other == null
                    ? Boolean.compare((one == null) != key.getNullsFirst(), (other == null) != key.getNullsFirst())
                    : key.getDescending() ? compareValues(other, one) : compareValues(one, other);
            if (sign != 0) {
                return sign;
            }
        }
        return 0;
    }

    private static int compareValues(Object one, Object other) {
        return one instanceof String text
                ? text.compareTo((String) other)
                : new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString()));
    }
}
