package io.cellbus.engine.over;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.aggregate.PendingArrays;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.DueQueue;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.held.HeldRows;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.SequencedSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds each row until the watermark has passed it, or a bounded input has ended, and then gives it with its calls. */
public final class Over implements Operator, HeldRows.Owner {
    private final Wiring wiring;
    private final boolean bounded;
    private final int[] partitionKeys;
    private final int time;
    private final RowOrder order;
    private final HeldRows rows;
    private final DueQueue pending;
    private final Calls calls;
    private final OptionalLong reach;
    private final StateMap<Partition> partitions;
    private final RowCodec key = new RowCodec();
    private final Column[] current;
    private final Emitter emitter;
    private final PendingArrays arrays;

    /** The slots of the partitions by their last row's time, if they can expire. Null after a load. */
    private @Nullable SequencedSet<Integer> byAge;

    private long latest = NO_TIME;

    public Over(PlanNode node, Wiring wiring, boolean bounded) {
        OverNode over = node.getOver();
        List<Term.Type> types = wiring.inputs().getFirst().getTypesList();
        RowOrder rowOrder = new RowOrder(over.getOrderList(), types);
        this.wiring = wiring;
        this.bounded = bounded;
        this.partitionKeys = Ints.toArray(over.getPartitionList());
        this.time = bounded ? 0 : over.getOrder(0).getColumn();
        this.order = rowOrder;
        this.rows = new HeldRows(types.size(), false, wiring);
        this.pending = new DueQueue((first, second) -> rowOrder.compare(first.bytes(), second.bytes()));
        this.calls = new Calls(over, rowOrder, wiring);
        OptionalLong needed = over.getWindowed() ? OptionalLong.of(0) : calls.reach();
        this.reach = bounded ? OptionalLong.empty() : needed;
        this.partitions = new StateMap<>(wiring, calls);
        this.current = Emitter.newColumns(types.size(), 1);
        this.emitter = new Emitter(node.getTypesCount(), wiring);
        this.arrays = new PendingArrays(node, Lists.transform(over.getCallsList(), OverNode.Call::getAggregate));
    }

    @Override
    public void accept(int input, RowBatch batch) {
        Column[] columns = batch.columns();
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (!bounded && columns[time].getLong(row) < batch.horizon(row)) {
                batch.rejectAsLate(row);
            } else {
                hold(rows.add(columns, row), order.abbreviate(columns, row));
            }
        }
    }

    /** An event time is its own abbreviation. */
    private void hold(HeldRow held, long abbreviation) {
        pending.add(held, abbreviation);
        latest = Math.max(latest, abbreviation);
    }

    @Override
    public long advance(long watermark) {
        // All are in their partitions before any is given, as a frame takes in ties and may look ahead.
        List<Partition> due = new ArrayList<>();
        for (HeldRow held = pending.first(); held != null && isDue(held, watermark); held = pending.first()) {
            due.add(admit(held));
            if (due.size() % RowBatch.CAPACITY == 0) {
                wiring.budget().check();
            }
        }
        if (!due.isEmpty()) {
            give(due);
        }
        reach.ifPresent(distance -> expireBefore(LongMath.saturatedSubtract(watermark, distance)));
        return watermark;
    }

    private boolean isDue(HeldRow held, long watermark) {
        return watermark == END_OF_TIME || (!bounded && held.sortKey() < watermark);
    }

    private Partition admit(HeldRow held) {
        rows.remove(held);
        RowCodec.read(held.bytes(), current, 0, 0);
        SequencedSet<Integer> ages = reach.isPresent() ? byAge() : null;
        int slot = partitions.change(key.key(current, partitionKeys, 0));
        Partition partition = partitions.get(slot);
        if (partition == null) {
            partition = calls.newPartition();
            partitions.set(slot, partition);
        }
        partition.add(held.bytes());
        partition.lastTime = held.sortKey();
        if (ages != null) {
            ages.addLast(slot);
        }
        return partition;
    }

    private void give(List<Partition> due) {

        for (Partition partition : due) {
            RowCodec.read(partition.row(partition.given), current, 0, 0);
            long cause = RowBatch.causeAt(bounded ? END_OF_TIME : current[time].getLong(0) + 1);
            int row = emitter.add(cause, false, current, 0);
            calls.give(partition, current, emitter.columns(), row);
            arrays.note(emitter, row);
        }
        emitter.flush();
    }

    private void expireBefore(long oldestNeeded) {
        SequencedSet<Integer> slots = byAge();
        while (!slots.isEmpty() && partitionAt(slots.getFirst()).lastTime < oldestNeeded) {
            calls.dropped(partitionAt(slots.getFirst()));
            partitions.remove(slots.removeFirst());
        }
    }

    private SequencedSet<Integer> byAge() {
        if (byAge == null) {
            byAge = IntStream.range(0, partitions.slots())
                    .filter(slot -> partitions.get(slot) != null)
                    .boxed()
                    .sorted(Comparator.comparingLong(slot -> partitionAt(slot).lastTime))
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
        return byAge;
    }

    private Partition partitionAt(int slot) {
        return Objects.requireNonNull(partitions.get(slot));
    }

    @Override
    public long pendingUntil() {
        return bounded || pending.first() == null ? NO_TIME : latest + 1;
    }

    @Override
    public long nextDue() {
        HeldRow first = pending.first();
        return bounded || first == null ? END_OF_TIME : first.sortKey() + 1;
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        rows.save(out, whole);
        partitions.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        rows.load(in, this);
        partitions.load(in);
        byAge = null;
    }

    @Override
    public void restore(HeldRow held, Column[] values) {
        hold(held, order.abbreviate(values, 0));
    }

    @Override
    public void remove(HeldRow held) {
        rows.remove(held);
    }
}
