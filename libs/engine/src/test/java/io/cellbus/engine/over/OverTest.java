package io.cellbus.engine.over;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.OverNode.Call;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.Rig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

class OverTest {
    private static final int TIME = 1;
    private static final int VALUE = 2;

    private record Event(
            int number, long key, long time, @Nullable Long value) {}

    @Property(tries = 300, seed = "5")
    void givesWhatLookingAtEveryRowGives(@ForAll long seed) {
        Random random = new Random(seed);
        boolean bounded = random.nextBoolean();
        List<Call> calls = Stream.generate(() -> anyCall(random, bounded))
                .limit(1 + random.nextInt(2))
                .toList();
        Rig rig = rig(calls, bounded, random);
        List<Event> events = new ArrayList<>();
        long watermark = Operator.NO_TIME;
        int late = 0;
        for (int i = 0; i < 60; i++) {
            Event event = new Event(
                    i,
                    random.nextInt(3),
                    i / 2 + random.nextInt(5),
                    random.nextInt(5) == 0 ? null : random.nextLong(9));
            rig.send(0, List.of(new Rig.Change(Rig.row(event.key(), event.time(), event.value()), false, i)));
            if (event.time() < watermark) {
                late++;
            } else {
                events.add(event);
            }
            if (!bounded && random.nextInt(4) == 0) {
                watermark = i / 2 + 1L;
                rig.advance(watermark);
            }
        }
        rig.advance(Operator.END_OF_TIME);

        events.sort(Comparator.comparingLong(Event::time));
        assertThat(rig.result())
                .as(calls::toString)
                .isEqualTo(events.stream()
                        .map(event -> expected(event, events, calls))
                        .toList());
        assertThat(rig.rejected()).hasSize(late);
    }

    @Example
    void aKeyIsForgottenOnceNoFrameCanReachIt() {
        Call.Builder count = Call.newBuilder().setAggregate(aggregate(AggregateCall.Function.COUNT));
        count.getFrameBuilder().setFrom(-10).setTo(0);
        Rig rig = rig(List.of(count.build()), false, new Random(1));
        for (long i = 0; i < 1000; i++) {
            rig.send(0, List.of(new Rig.Change(Rig.row(i, i, 1L), false, i)));
            rig.advance(i);
        }

        assertThat(rig.save(true)).isLessThan(1000);
    }

    @Example
    void largeArraysAreGivenAFewAtATime() {
        Call.Builder all = Call.newBuilder().setAggregate(aggregate(AggregateCall.Function.ARRAY_AGG));
        all.getFrameBuilder().setTo(0);
        Rig rig = rig(List.of(all.build()), true, new Random(1));
        rig.insert(Collections.nCopies(600, Rig.row(1L, 1L, Long.MAX_VALUE)));
        rig.advance(Operator.END_OF_TIME);
        assertThat(rig.result()).hasSize(600);
        assertThat(rig.largestBatch()).isLessThan(100);
    }

    private static Rig rig(List<Call> calls, boolean bounded, Random random) {
        PlanNode input = PlanNode.newBuilder()
                .addAllTypes(List.of(Term.Type.INTEGER, Term.Type.TIMESTAMP, Term.Type.INTEGER))
                .build();
        PlanNode node = input.toBuilder()
                .addAllTypes(Collections.nCopies(calls.size(), Term.Type.INTEGER))
                .setOver(OverNode.newBuilder()
                        .addPartition(0)
                        .addOrder(SortKey.newBuilder().setColumn(TIME))
                        .addAllCalls(calls))
                .build();
        // The accumulators' spare room differs after a load, so the rig must not compare budgets.
        return new Rig(
                (over, wiring) -> new Over(
                        over,
                        new Wiring(
                                wiring.inputs(),
                                wiring.output(),
                                Budget.unlimited(),
                                wiring.faults(),
                                wiring.checkpointed()),
                        bounded),
                node,
                List.of(input),
                random);
    }

    private static AggregateCall.Builder aggregate(AggregateCall.Function function) {
        return AggregateCall.newBuilder()
                .setFunction(function)
                .addArguments(VALUE)
                .setType(Term.Type.INTEGER);
    }

    private static Call anyCall(Random random, boolean looksAhead) {
        int to = random.nextInt(-2, looksAhead ? 3 : 1);
        Call.Builder call = Call.newBuilder().setArgument(VALUE).setDistance(to);
        OverNode.Frame.Builder frame = call.getFrameBuilder().setRows(random.nextBoolean());
        if (!looksAhead || random.nextInt(4) > 0) {
            frame.setTo(to);
        }
        if (random.nextInt(4) > 0) {
            frame.setFrom(to - random.nextInt(4));
        }
        return (random.nextBoolean()
                        ? call.setAggregate(aggregate(
                                random.nextBoolean() ? AggregateCall.Function.SUM : AggregateCall.Function.MAX))
                        : call.setFunctionValue(random.nextInt(1, 7)))
                .build();
    }

    private static List<@Nullable Object> expected(Event event, List<Event> all, List<Call> calls) {
        List<Event> partition =
                all.stream().filter(other -> other.key() == event.key()).toList();
        int position = partition.indexOf(event);
        List<@Nullable Object> row = new ArrayList<>(Rig.row(event.key(), event.time(), event.value()));
        calls.forEach(call -> row.add(expected(call, partition, position)));
        return row;
    }

    private static @Nullable Long expected(Call call, List<Event> partition, int position) {
        long time = partition.get(position).time();
        OverNode.Frame frame = call.getFrame();
        List<@Nullable Long> framed = new ArrayList<>();
        for (int at = 0; at < partition.size(); at++) {
            long distance = frame.getRows() ? at - position : partition.get(at).time() - time;
            if ((!frame.hasFrom() || distance >= frame.getFrom()) && (!frame.hasTo() || distance <= frame.getTo())) {
                framed.add(partition.get(at).value());
            }
        }
        if (call.hasAggregate()) {
            return framed.stream()
                    .filter(Objects::nonNull)
                    .reduce(call.getAggregate().getFunction() == AggregateCall.Function.SUM ? Long::sum : Long::max)
                    .orElse(null);
        }
        List<Long> earlier = partition.stream()
                .map(Event::time)
                .filter(other -> other < time)
                .toList();
        int shifted = position + (int) call.getDistance();
        return switch (call.getFunction()) {
            case ROW_NUMBER -> position + 1L;
            case RANK -> earlier.size() + 1L;
            case DENSE_RANK -> earlier.stream().distinct().count() + 1;
            case FIRST_VALUE -> Iterables.getFirst(framed, null);
            case LAST_VALUE -> Iterables.getLast(framed, null);
            default ->
                shifted >= 0 && shifted < partition.size()
                        ? partition.get(shifted).value()
                        : null;
        };
    }
}
