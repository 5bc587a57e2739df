package io.cellbus.engine.join;

import static io.cellbus.engine.held.Rig.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.JoinNode.Kind;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.Rig;
import io.cellbus.engine.held.Rig.Change;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

/** Joins against nested loops. A row is a key, a time, a value and a text. */
class JoinsTest {
    private static final int KEY = 0;
    private static final int TIME = 1;
    private static final int VALUE = 2;
    private static final List<Term.Type> TYPES =
            List.of(Term.Type.INTEGER, Term.Type.TIMESTAMP, Term.Type.INTEGER, Term.Type.TEXT);
    private static final List<Kind> KINDS = List.of(Kind.INNER, Kind.LEFT, Kind.SEMI, Kind.ANTI, Kind.FULL);

    private final List<List<List<@Nullable Object>>> held = List.of(new ArrayList<>(), new ArrayList<>());
    private Random random = new Random(0);
    private long cause;

    @Property(seed = "1", tries = 250)
    void anUnboundedJoinIsRightAfterEveryBatch(@ForAll long seed) {
        JoinNode join = begin(seed, KINDS).build();
        boolean[] updates = {random.nextBoolean(), random.nextBoolean()};
        boolean keepsAll = join.getKind() == Kind.INNER || join.getKind() == Kind.SEMI;
        Rig rig = rig(join, updates[0] || updates[1] || !keepsAll, updates[0], updates[1]);
        for (int step = 0; step < 12; step++) {
            int input = random.nextInt(2);
            rig.send(input, changes(input, updates[input], 0));
            rig.assertResultIs(joined(join, held.get(0), held.get(1)));
        }
        if (updates[0] && updates[1]) {
            for (int input = 0; input < 2; input++) {
                rig.send(
                        input,
                        held.get(input).stream()
                                .map(row -> new Change(row, true, cause++))
                                .toList());
            }
            assertThat(rig.result()).isEmpty();
            assertThat(rig.stateBytes()).isZero();
        }
    }

    @Property(seed = "2", tries = 60)
    void aBoundedJoinGivesUnmatchedRowsAtTheEnd(@ForAll long seed) {
        JoinNode join = begin(seed, KINDS).build();
        Rig rig = rig(join, false, false, false);
        for (int step = 0; step < 10; step++) {
            int input = random.nextInt(2);
            rig.send(input, changes(input, false, 0));
        }
        rig.advance(Operator.END_OF_TIME);
        rig.assertResultIs(joined(join, held.get(0), held.get(1)));
    }

    @Property(seed = "3", tries = 100)
    void aLookupMeetsTheTableAsItIs(@ForAll long seed) {
        JoinNode join = begin(seed, KINDS.subList(0, 4)).setLookup(true).build();
        Rig rig = rig(join, false, false, true);
        for (int step = 0; step < 6; step++) {
            assertThat(rig.send(1, changes(1, true, 0))).isEmpty();
            long bytes = rig.stateBytes();
            held.get(0).clear();
            List<Change> given = rig.send(0, changes(0, false, 0));
            assertThat(given.stream().map(Change::row).toList())
                    .containsExactlyInAnyOrderElementsOf(joined(join, held.get(0), held.get(1)));
            assertThat(rig.stateBytes()).isEqualTo(bytes);
        }
        assertThat(rig.operator().waitsFor(1)).isFalse();
    }

    @Property(seed = "4", tries = 250)
    void anIntervalJoinGivesEachRowOnceAndKeepsItsWatermark(@ForAll long seed) {
        JoinNode.Builder builder = begin(seed, KINDS);
        long lower = random.nextInt(-6, 4);
        JoinNode join = builder.setInterval(interval(lower, lower + random.nextInt(-1, 8)))
                .build();
        Rig rig = rig(join, false, false, false);
        List<Long> late = new ArrayList<>();
        long watermark = 0;
        rig.advance(watermark);
        for (int step = 0; step < 16; step++) {
            long promised = rig.outputWatermark();
            int input = random.nextInt(2);
            List<Change> changes = changes(input, false, watermark - 1);
            for (Change change : changes) {
                if (change.row().get(TIME) instanceof Long time && time < watermark) {
                    held.get(input).remove(change.row());
                    late.add(change.cause());
                }
            }
            List<Change> given = new ArrayList<>(rig.send(input, changes));
            watermark += random.nextInt(4);
            long due = rig.operator().nextDue();
            List<Change> expired = rig.advance(watermark);
            assertThat(expired.isEmpty()).isEqualTo(due > watermark);
            given.addAll(expired);
            for (Change change : given) {
                for (int at = TIME; at < change.row().size(); at += TYPES.size()) {
                    assertThat(change.row().get(at) instanceof Long time && time < promised)
                            .isFalse();
                }
            }
        }
        long until = rig.operator().pendingUntil();
        if (until != Operator.NO_TIME) {
            rig.advance(Math.max(watermark, until - 1));
            assertThat(rig.advance(Math.max(watermark, until))).isNotEmpty();
        }
        rig.assertResultIs(joined(join, held.get(0), held.get(1)));
        assertThat(rig.advance(Operator.END_OF_TIME)).isEmpty();
        assertThat(rig.rejected()).isEqualTo(late);
        assertThat(rig.stateBytes()).isZero();
    }

    @Example
    void aLeftIntervalJoinWhoseMatchComesLaterGivesTheMatchAlone() {
        Rig rig = rig(keyed(Kind.LEFT).setInterval(interval(0, 5_000_000)).build(), false, false, false);
        assertThat(rig.send(0, insert(row(1L, 0L, 0L, "order")))).isEmpty();
        assertThat(rig.advance(2_000_000)).isEmpty();
        assertThat(rig.operator().pendingUntil()).isEqualTo(5_000_001);

        rig.send(1, insert(row(1L, 2_000_000L, 0L, "payment")));

        assertThat(rig.operator().pendingUntil()).isEqualTo(Operator.NO_TIME);
        rig.advance(60_000_000);
        assertThat(rig.result()).containsExactly(row(1L, 0L, 0L, "order", 1L, 2_000_000L, 0L, "payment"));
    }

    @Example
    void aWindowJoinEndsWithItsWindow() {
        JoinNode join =
                keyed(Kind.ANTI).setInterval(interval(0, 0).setWindows(true)).build();
        Rig rig = rig(join, false, false, false);
        rig.send(0, insert(row(1L, 10L, 0L, "a")));
        rig.send(1, insert(row(1L, 20L, 0L, "b")));

        assertThat(rig.advance(9)).isEmpty();
        assertThat(rig.advance(10)).containsExactly(new Change(row(1L, 10L, 0L, "a"), false, RowBatch.causeAt(10)));
        assertThat(rig.outputWatermark()).isEqualTo(10);
    }

    @Property(seed = "5", tries = 20)
    void pairsOfOneRowMaySpanBatches(@ForAll long seed) {
        JoinNode join = begin(seed, KINDS).clearKeys().setCondition(lessThan()).build();
        Rig rig = rig(join, true, false, random.nextBoolean());
        for (int step = 0; step < 8; step++) {
            int input = step % 4 == 0 ? 0 : 1;
            List<Change> changes = new ArrayList<>();
            for (int i = 0; i < (input == 0 ? 3 : 300); i++) {
                long value = input == 0 ? random.nextLong(997, 1000) : random.nextLong(1000);
                changes.addAll(insert(row(1L, 0L, value, "")));
            }
            changes.forEach(change -> held.get(input).add(change.row()));
            rig.send(input, changes);
        }
        rig.assertResultIs(joined(join, held.get(0), held.get(1)));
    }

    @Example
    void aDeltaOfAHotKeyHoldsOnlyWhatChanged() {
        Rig rig = rig(keyed(Kind.INNER).build(), true, true, true);
        rig.send(
                0,
                LongStream.range(0, 500)
                        .mapToObj(i -> new Change(row(1L, 0L, i, ""), false, i))
                        .toList());
        assertThat(rig.save(true)).isGreaterThan(10_000);

        rig.send(0, List.of(new Change(row(1L, 0L, 250L, ""), true, 0), new Change(row(1L, 0L, 0L, "x"), false, 0)));

        assertThat(rig.save(false)).isLessThan(100);
    }

    @Example
    void aCrossJoinThatGivesNothingCanBeStopped() {
        Budget budget = new Budget(new Budget.Keeper() {
            private int checks;

            @Override
            public long allow(long bytes) {
                return Long.MAX_VALUE;
            }

            @Override
            public void check() {
                if (++checks > 10) {
                    throw new IllegalStateException("stopped");
                }
            }
        });
        JoinNode join = JoinNode.newBuilder()
                .setKind(Kind.INNER)
                .setCondition(lessThan())
                .build();
        Operator operator = silent(join, budget);
        operator.accept(0, zeros(500));

        assertThatThrownBy(() -> operator.accept(1, zeros(500))).hasMessage("stopped");
    }

    @Example
    void rowsThatWaitOnlyForAMatchArePendingOnceHalfTheBudgetIsSpent() {
        Budget budget = new Budget(new Budget.Keeper() {
            @Override
            public long allow(long bytes) {
                return limit();
            }

            @Override
            public long limit() {
                return 100_000;
            }
        });
        Operator operator = silent(keyed(Kind.INNER).setInterval(interval(0, 5)).build(), budget);
        operator.accept(0, zeros(200));
        assertThat(operator.pendingUntil()).isEqualTo(Operator.NO_TIME);

        operator.accept(0, zeros(200));

        assertThat(operator.pendingUntil()).isEqualTo(6);
        operator.advance(6);
        assertThat(budget.used()).isZero();
    }

    private static Operator silent(JoinNode join, Budget budget) {
        Wiring wiring = new Wiring(List.of(input(false), input(false)), batch -> {}, budget, new Faults(), false);
        return Joins.of(node(join, false), wiring);
    }

    private static RowBatch zeros(int count) {
        Column zero = Column.constant();
        zero.setLong(0, 0);
        Column[] columns = {zero, zero, zero, new Column(count)};
        return new RowBatch(columns, RowBatch.allRows(), count, new long[count], null, null);
    }

    private JoinNode.Builder begin(long seed, List<Kind> kinds) {
        random = new Random(seed);
        held.forEach(List::clear);
        JoinNode.Builder join = keyed(kinds.get(random.nextInt(kinds.size())));
        join.getKeysBuilder(0).setNullsMatch(random.nextInt(3) == 0);
        if (random.nextInt(5) == 0) {
            join.clearKeys();
        }
        return random.nextBoolean() ? join.setCondition(lessThan()) : join;
    }

    private static JoinNode.Builder keyed(Kind kind) {
        return JoinNode.newBuilder()
                .setKind(kind)
                .addKeys(JoinNode.Key.newBuilder().setLeft(KEY).setRight(KEY));
    }

    private static JoinNode.Interval.Builder interval(long lower, long upper) {
        return JoinNode.Interval.newBuilder()
                .setLeftTime(TIME)
                .setRightTime(TIME)
                .setLower(lower)
                .setUpper(upper);
    }

    private static Expression lessThan() {
        Term.Builder less = Term.newBuilder().setFunction(Term.Function.LESS);
        for (int index : List.of(VALUE, TYPES.size() + VALUE)) {
            less.addArgumentsBuilder().getInputBuilder().setIndex(index).setType(Term.Type.INTEGER);
        }
        return ExpressionTrees.of(less.build());
    }

    private Rig rig(JoinNode join, boolean updating, boolean leftUpdates, boolean rightUpdates) {
        return new Rig(Joins::of, node(join, updating), List.of(input(leftUpdates), input(rightUpdates)), random);
    }

    private static PlanNode node(JoinNode join, boolean updating) {
        PlanNode.Builder node = input(updating).toBuilder().setJoin(join);
        return (Role.testsExistence(join) ? node : node.addAllTypes(TYPES)).build();
    }

    private static PlanNode input(boolean updating) {
        return PlanNode.newBuilder().addAllTypes(TYPES).setUpdating(updating).build();
    }

    private List<Change> insert(List<@Nullable Object> row) {
        return List.of(new Change(row, false, cause++));
    }

    private List<Change> changes(int input, boolean updating, long leastTime) {
        List<List<@Nullable Object>> rows = held.get(input);
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(1, 7); left > 0; left--) {
            if (updating && !rows.isEmpty() && random.nextInt(5) < 2) {
                changes.add(new Change(rows.remove(random.nextInt(rows.size())), true, cause++));
            } else {
                rows.add(
                        !rows.isEmpty() && random.nextInt(5) == 0
                                ? rows.getLast()
                                : row(number(0, 3), number(leastTime, 8), number(0, 3), "t" + random.nextInt(2)));
                changes.addAll(insert(rows.getLast()));
            }
        }
        return changes;
    }

    private @Nullable Long number(long least, int choices) {
        return random.nextInt(8) == 0 ? null : least + random.nextInt(choices);
    }

    private static List<List<@Nullable Object>> joined(
            JoinNode join, List<List<@Nullable Object>> lefts, List<List<@Nullable Object>> rights) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        List<@Nullable Object> nulls = row(null, null, null, null);
        for (List<@Nullable Object> left : lefts) {
            var partners =
                    rights.stream().filter(right -> matches(join, left, right)).toList();
            if (Role.testsExistence(join)) {
                if (partners.isEmpty() == (join.getKind() == Kind.ANTI)) {
                    rows.add(left);
                }
            } else if (partners.isEmpty() && join.getKind() != Kind.INNER) {
                rows.add(pair(left, nulls));
            } else {
                partners.forEach(right -> rows.add(pair(left, right)));
            }
        }
        for (List<@Nullable Object> right : rights) {
            if (join.getKind() == Kind.FULL && lefts.stream().noneMatch(left -> matches(join, left, right))) {
                rows.add(pair(nulls, right));
            }
        }
        return rows;
    }

    private static List<@Nullable Object> pair(List<@Nullable Object> left, List<@Nullable Object> right) {
        List<@Nullable Object> pair = new ArrayList<>(left);
        pair.addAll(right);
        return pair;
    }

    private static boolean matches(JoinNode join, List<@Nullable Object> left, List<@Nullable Object> right) {
        boolean keys = join.getKeysCount() == 0
                || (Objects.equals(left.get(KEY), right.get(KEY))
                        && (left.get(KEY) != null || join.getKeys(0).getNullsMatch()));
        boolean times = !join.hasInterval()
                || (left.get(TIME) instanceof Long from
                        && right.get(TIME) instanceof Long to
                        && to - from >= join.getInterval().getLower()
                        && to - from <= join.getInterval().getUpper());
        boolean values = !join.hasCondition()
                || (left.get(VALUE) instanceof Long low && right.get(VALUE) instanceof Long high && low < high);
        return keys && times && values;
    }
}
