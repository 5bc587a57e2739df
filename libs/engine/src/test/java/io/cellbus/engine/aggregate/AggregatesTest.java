package io.cellbus.engine.aggregate;

import static io.cellbus.engine.aggregate.Model.call;
import static io.cellbus.engine.held.Rig.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.Closing;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.held.Rig;
import io.cellbus.engine.held.Rig.Change;
import io.cellbus.engine.window.RandomTimes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

/** Every mode against {@link Model}, in batches of any size and with saves and loads at any point. */
class AggregatesTest {
    private static final List<Integer> BY_KEY = List.of(Model.KEY);

    private final List<List<@Nullable Object>> held = new ArrayList<>();
    private Random random = new Random(0);
    private long cause;

    @Property(seed = "1", tries = 250)
    void anUpdatingResultIsRightAfterEveryBatch(@ForAll long seed) {
        AggregateNode node = randomNode(seed).build();
        boolean updating = random.nextBoolean();
        Rig rig = rig(node, updating);
        for (int step = 0; step < 8; step++) {
            List<Change> given = rig.send(0, changes(updating));
            assertGives(rig, node, held);
            for (int i = 1; i < given.size(); i++) {
                if (given.get(i).cause() == given.get(i - 1).cause()) {
                    assertThat(given.get(i - 1).retraction()).isTrue();
                    assertThat(given.get(i).row()).isNotEqualTo(given.get(i - 1).row());
                }
            }
        }
        if (updating) {
            rig.send(0, held.stream().map(row -> new Change(row, true, cause++)).toList());
            assertGives(rig, node, List.of());
            assertThat(rig.stateBytes() == 0).isEqualTo(node.getKeysCount() > 0);
        }
    }

    @Property(seed = "2", tries = 150)
    void theEndGivesTheGroupsThatAreLeft(@ForAll long seed) {
        AggregateNode node =
                randomNode(seed).setClosing(Closing.newBuilder().setAtEnd(true)).build();
        boolean updating = random.nextBoolean();
        Rig rig = rig(node, updating);
        for (int steps = random.nextInt(6); steps > 0; steps--) {
            assertThat(rig.send(0, changes(updating))).isEmpty();
            assertThat(rig.advance(1000)).isEmpty();
        }
        rig.advance(Operator.END_OF_TIME);
        assertGives(rig, node, held);
        assertThat(rig.stateBytes()).isZero();
    }

    /** WindowsTest checks the window node itself. */
    @Property(seed = "3", tries = 300)
    void windowsCloseWithTheRowsThatAWindowNodeGivesThem(@ForAll long seed) {
        AggregateNode.Builder plain = randomNode(seed);
        RandomTimes times = new RandomTimes(random);
        Windowing windowing = times.windowing().toBuilder()
                .setTime(Model.TIME)
                .addAllSessionKeys(plain.getKeysList())
                .build();
        Rig windows = RandomTimes.rig(windowing, Model.TYPES, random);
        Rig fused = rig(plain.clone().setWindowing(windowing).build(), false);
        int end = Model.TYPES.size() + 1;
        AggregateNode closing = plain.addKeys(end - 1)
                .addKeys(end)
                .setClosing(Closing.newBuilder().setWindowEnd(end))
                .build();
        Rig closed = rig(closing, false);
        for (int step = 0; step <= 10; step++) {
            List<List<@Nullable Object>> rows = Stream.generate(() -> Model.randomRow(random, times.nextTime()))
                    .limit(random.nextInt(10))
                    .toList();
            long horizon = times.nextHorizon();
            windows.partitionAt(horizon);
            fused.partitionAt(horizon);
            closed.send(0, windows.insert(rows));
            assertThat(fused.insert(rows)).isEmpty();
            long watermark = step == 10 ? Operator.END_OF_TIME : times.nextWatermark();
            closed.send(0, windows.advance(watermark));
            assertThat(fused.operator().pendingUntil())
                    .isEqualTo(Math.max(
                            closed.operator().pendingUntil(), windows.operator().pendingUntil()));
            boolean due =
                    fused.operator().nextDue() <= watermark && fused.operator().pendingUntil() != Operator.NO_TIME;
            assertThat(fused.advance(watermark).isEmpty()).isEqualTo(!due);
            closed.advance(watermark);
            assertThat(fused.result()).hasSameSizeAs(closed.result());
        }
        assertThat(fused.rejected()).isEqualTo(windows.rejected());
        for (Rig rig : List.of(fused, closed)) {
            assertGives(rig, closing, windows.result());
            assertThat(rig.result().stream().map(row -> (Long) row.get(closing.getKeysCount() - 1)))
                    .isSorted();
            assertThat(rig.stateBytes()).isZero();
        }
    }

    @Example
    void aRetractedGiantLeavesTheSmallValuesAndTheLastLeavesNull() {
        Rig rig = rig(node(List.of(), call(Function.SUM, Model.DOUBLE)).build(), true);
        rig.insert(List.of(with(Model.DOUBLE, 0.1), with(Model.DOUBLE, 1e20), with(Model.DOUBLE, null)));
        rig.send(0, List.of(new Change(with(Model.DOUBLE, 1e20), true, 5)));
        assertThat(rig.result()).containsExactly(row(0.1));
        rig.send(0, List.of(new Change(with(Model.DOUBLE, 0.1), true, 6)));
        assertThat(rig.result()).containsExactly(row((Object) null));
    }

    @Example
    void anOverflowIsNullAndCountedUntilTheSumFitsAgain() {
        Rig rig = rig(node(BY_KEY, call(Function.SUM, Model.INTEGER)).build(), false);
        rig.insert(List.of(with(Model.INTEGER, Long.MAX_VALUE), with(Model.INTEGER, 2L)));
        assertThat(rig.result()).containsExactly(row(null, null));
        rig.insert(List.of(with(Model.INTEGER, -3L)));
        assertThat(rig.result()).containsExactly(row(null, Long.MAX_VALUE - 1));
        assertThat(rig.failures()).isOne();
    }

    @Example
    void jsonThatIsNoNumberIsSkippedAndCounted() {
        Rig rig = rig(node(BY_KEY, call(Function.SUM, Model.JSON)).build(), false);
        rig.insert(List.of(with(Model.JSON, new BigDecimal("2.50")), with(Model.JSON, "3"), with(Model.JSON, 1L)));
        assertThat(rig.result()).containsExactly(row(null, new BigDecimal("3.50")));
        assertThat(rig.failures()).isOne();
    }

    @Example
    void aDeltaHoldsOnlyWhatChanged() {
        AggregateNode.Builder distinct =
                node(BY_KEY, call(Function.COUNT, Model.INTEGER).setDistinct(true));
        Windowing.Builder windowing = hop(10, 5);
        for (AggregateNode node : List.of(
                distinct.build(),
                distinct.setWindowing(windowing).build(),
                distinct.setWindowing(windowing.setKind(Windowing.Kind.SESSION)).build())) {
            Rig rig = rig(node, false);
            rig.insert(LongStream.range(0, 500)
                    .mapToObj(value -> with(Model.INTEGER, value))
                    .toList());
            rig.insert(LongStream.range(0, 500)
                    .mapToObj(key -> with(Model.KEY, key))
                    .toList());
            assertThat(rig.save(true)).isGreaterThan(10_000);
            assertThat(rig.deltaOf(List.of(with(Model.INTEGER, 500L), with(Model.INTEGER, 7L))))
                    .isBetween(12, 60);
        }
    }

    @Example
    void manyKeysOfEveryLengthComeBackWithTheirCounts() {
        Rig rig = rig(node(BY_KEY, call(Function.COUNT)).setWindowing(hop(2, 1)).build(), false);
        Map<List<Object>, Long> counts = new HashMap<>();
        for (long step = 0; step < 60; step++) {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (int i = 0; i < 500; i++) {
                long number = random.nextInt(15_000);
                Object key = number % 2 == 0 ? number : "x".repeat((int) number % 19) + number;
                long time = step / 15 + random.nextInt(2);
                rows.add(with(Model.KEY, key));
                rows.getLast().set(Model.TIME, time);
                counts.merge(List.of(key, time - 1), 1L, Long::sum);
                counts.merge(List.of(key, time), 1L, Long::sum);
            }
            rig.advance(step / 15);
            rig.insert(rows);
        }
        rig.advance(Operator.END_OF_TIME);
        List<List<@Nullable Object>> expected = new ArrayList<>();
        counts.forEach((group, count) -> expected.add(row(group.get(0), group.get(1), (Long) group.get(1) + 2, count)));
        rig.assertResultIs(expected);
        assertThat(rig.stateBytes()).isZero();
    }

    @Property(seed = "4", tries = 25)
    void longHopsGiveTheSameFromRunsOfSlices(@ForAll long seed) {
        AggregateNode.Builder node = randomNode(seed);
        Windowing hop = hop(random.nextInt(9, 20), 1).build();
        Rig windows = RandomTimes.rig(hop, Model.TYPES, random);
        Rig fused = rig(node.setWindowing(hop).build(), false);
        for (long time = 0; time < 40; time += random.nextInt(3)) {
            List<List<@Nullable Object>> rows = List.of(Model.randomRow(random, time + random.nextInt(3)));
            fused.advance(time);
            fused.insert(rows);
            windows.insert(rows);
        }
        fused.advance(Operator.END_OF_TIME);
        node.addKeys(Model.TYPES.size()).addKeys(Model.TYPES.size() + 1);
        assertGives(fused, node.build(), windows.result());
        assertThat(fused.stateBytes()).isZero();
    }

    @Example
    void largeArraysAreGivenAFewAtATime() {
        AggregateNode.Builder arrays = node(BY_KEY, call(Function.ARRAY_AGG, Model.TEXT));
        for (AggregateNode node :
                List.of(arrays.build(), arrays.setWindowing(hop(8, 1)).build())) {
            Rig rig = rig(node, false);
            rig.insert(Collections.nCopies(4, with(Model.TEXT, "x".repeat(200_000))));
            rig.advance(Operator.END_OF_TIME);
            assertThat(rig.result().getLast().getLast()).asString().hasSize(800_013);
            assertThat(rig.largestBatch()).isLessThan(5);
        }
    }

    @Example
    void hopsSkipTheTimeThatHoldsNoRow() {
        Rig rig = rig(
                node(List.of(), call(Function.COUNT)).setWindowing(hop(2, 1)).build(), false);
        long far = 1L << 55;
        rig.insert(List.of(with(Model.TIME, far), with(Model.TIME, -far)));
        rig.advance(Operator.END_OF_TIME);
        assertThat(rig.result())
                .containsExactly(
                        row(-far - 1, -far + 1, 1L),
                        row(-far, -far + 2, 1L),
                        row(far - 1, far + 1, 1L),
                        row(far, far + 2, 1L));
    }

    private static List<@Nullable Object> with(int column, @Nullable Object value) {
        List<@Nullable Object> row = row(null, 0L, null, null, null, null, null, null);
        row.set(column, value);
        return row;
    }

    private static Windowing.Builder hop(long size, long slide) {
        return Windowing.newBuilder()
                .setKind(Windowing.Kind.HOP)
                .setTime(Model.TIME)
                .setSize(size)
                .setSlide(slide);
    }

    private static AggregateNode.Builder node(List<Integer> keys, AggregateCall.Builder call) {
        return AggregateNode.newBuilder().addAllKeys(keys).addCalls(call);
    }

    private AggregateNode.Builder randomNode(long seed) {
        random = new Random(seed);
        held.clear();
        AggregateNode.Builder node = AggregateNode.newBuilder()
                .addAllKeys(List.of(Model.KEY, Model.FLAG).subList(0, random.nextInt(3)));
        for (int calls = random.nextInt(5); calls > 0; calls--) {
            node.addCalls(Model.randomCall(random));
        }
        return node;
    }

    private Rig rig(AggregateNode node, boolean updating) {
        int width = node.getKeysCount() + node.getCallsCount() + (node.hasWindowing() ? 2 : 0);
        PlanNode.Builder input = PlanNode.newBuilder().addAllTypes(Model.TYPES).setUpdating(updating);
        if (node.getClosing().hasWindowEnd()) {
            input.addTypes(Term.Type.TIMESTAMP).addTypes(Term.Type.TIMESTAMP);
        }
        PlanNode planned = PlanNode.newBuilder()
                .setAggregate(node)
                .addAllTypes(Collections.nCopies(width, Term.Type.JSON))
                .setUpdating(!node.hasWindowing() && !node.hasClosing())
                .build();
        Rig rig = new Rig(Aggregates::of, planned, List.of(input.build()), random).reserving();
        rig.start();
        return rig;
    }

    private List<Change> changes(boolean updating) {
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(10); left > 0; left--) {
            if (updating && !held.isEmpty() && random.nextInt(5) < 2) {
                changes.add(new Change(held.remove(random.nextInt(held.size())), true, cause++));
            } else {
                held.add(Model.randomRow(random, 0L));
                changes.add(new Change(held.getLast(), false, cause++));
            }
        }
        return changes;
    }

    private static void assertGives(Rig rig, AggregateNode node, List<List<@Nullable Object>> input) {
        List<Integer> keys = node.getKeysList();
        List<List<@Nullable Object>> expected = Model.aggregate(input, keys, node.getCallsList());
        Map<List<@Nullable Object>, List<@Nullable Object>> given = rig.result().stream()
                .map(Model::byValue)
                .collect(Collectors.toMap(row -> row.subList(0, keys.size()), row -> row));
        assertThat(given).hasSameSizeAs(expected);
        for (List<@Nullable Object> row : expected) {
            List<@Nullable Object> actual = Objects.requireNonNull(given.get(row.subList(0, keys.size())));
            for (int i = 0; i < node.getCallsCount(); i++) {
                assertResult(node.getCalls(i), actual.get(keys.size() + i), row.get(keys.size() + i));
            }
        }
    }

    /** A mean and a root are rounded twice. All else is rounded once, or not at all. */
    private static void assertResult(AggregateCall call, @Nullable Object actual, @Nullable Object expected) {
        boolean twice =
                Set.of(Function.AVG, Function.STDDEV_POP, Function.STDDEV_SAMP).contains(call.getFunction());
        if (twice && actual instanceof Double given && expected instanceof Double exact) {
            assertThat(Math.abs(given - exact)).as(call::toString).isLessThanOrEqualTo(Math.ulp(exact));
        } else {
            assertThat(actual).as(call::toString).isEqualTo(expected);
        }
    }
}
