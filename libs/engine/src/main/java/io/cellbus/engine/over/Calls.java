package io.cellbus.engine.over;

import com.google.common.math.LongMath;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.OverNode.Call;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.aggregate.Accumulator;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Computes an OVER node's calls for one row of a partition after another. */
final class Calls implements StateMap.Codec<Partition> {
    private final List<Call> calls;
    private final Map<Integer, Accumulator> accumulators = new TreeMap<>();
    private final RowOrder order;
    private final Frames frames;
    private final Budget budget;
    private final Faults faults;
    private final Column[] other;
    private final boolean pinsFirst;
    private final Deque<Integer> freeSlots = new ArrayDeque<>();
    private int slots;

    Calls(OverNode node, RowOrder order, Wiring wiring) {
        List<Term.Type> types = wiring.inputs().getFirst().getTypesList();
        this.calls = node.getCallsList();
        this.order = order;
        this.frames = new Frames(node, order);
        this.budget = wiring.budget();
        this.faults = wiring.faults();
        this.other = Emitter.newColumns(types.size(), 1);
        this.pinsFirst = calls.stream().anyMatch(call -> call.getFunction() == Call.Function.FIRST_VALUE);
        for (int index = 0; index < calls.size(); index++) {
            Call call = calls.get(index);
            if (call.hasAggregate()) {
                accumulators.put(
                        index,
                        Accumulator.of(
                                call.getAggregate(), types, call.getFrame().hasFrom(), wiring));
            }
        }
    }

    /** How far back in event time any call looks, if that has a bound. */
    OptionalLong reach() {
        boolean bounded = calls.stream()
                .allMatch(call -> isFramed(call)
                        && !call.getFrame().getRows()
                        && call.getFrame().hasFrom());
        return bounded
                ? calls.stream().mapToLong(call -> -call.getFrame().getFrom()).max()
                : OptionalLong.empty();
    }

    private static boolean isFramed(Call call) {
        return call.hasAggregate()
                || call.getFunction() == Call.Function.FIRST_VALUE
                || call.getFunction() == Call.Function.LAST_VALUE;
    }

    Partition newPartition() {
        int slot = freeSlots.isEmpty() ? slots++ : freeSlots.pop();
        accumulators.values().forEach(accumulator -> accumulator.grow(slots));
        return new Partition(slot, calls.size(), budget);
    }

    /** Sets the calls' columns, which follow those of the partition's next row. */
    void give(Partition partition, Column[] current, Column[] out, int row) {
        long position = partition.given;
        if (position == 0 && pinsFirst) {
            partition.pinFirst(partition.row(0));
        }
        if (position == 0 || order.compare(current, 0, partition.row(position - 1)) != 0) {
            partition.rank = position + 1;
            partition.denseRank++;
        }
        long needed = position;
        for (int index = 0; index < calls.size(); index++) {
            needed = Math.min(needed, give(index, partition, current, out[current.length + index], row));
        }
        partition.given++;
        partition.dropBefore(needed);
    }

    /** Returns the first position that the call may need again. */
    private long give(int index, Partition partition, Column[] current, Column out, int row) {
        Call call = calls.get(index);
        if (isFramed(call)) {
            return giveFramed(index, partition, current, out, row);
        }
        long shifted = LongMath.saturatedAdd(partition.given, call.getDistance());
        switch (call.getFunction()) {
            case ROW_NUMBER -> out.setLong(row, partition.given + 1);
            case RANK -> out.setLong(row, partition.rank);
            case DENSE_RANK -> out.setLong(row, partition.denseRank);
            default -> {
                if (shifted >= 0 && shifted < partition.size()) {
                    out.copy(row, unpack(partition, shifted)[call.getArgument()], 0);
                } else if (call.hasFallback()) {
                    out.copy(row, current[call.getFallback()], 0);
                } else {
                    out.setNull(row);
                }
            }
        }
        return shifted;
    }

    private long giveFramed(int index, Partition partition, Column[] current, Column out, int row) {
        Call call = calls.get(index);
        long start = frames.start(call.getFrame(), partition, partition.starts[index], current);
        long end = frames.end(call.getFrame(), partition, partition.ends[index], current);
        Accumulator accumulator = accumulators.get(index);
        if (accumulator != null) {
            for (long at = partition.starts[index]; at < Math.min(start, partition.ends[index]); at++) {
                accumulator.retract(partition.slot, unpack(partition, at), 0);
            }
            for (long at = Math.max(start, partition.ends[index]); at < end; at++) {
                accumulator.add(partition.slot, at == partition.given ? current : unpack(partition, at), 0);
            }
            if (!accumulator.result(partition.slot, out, row)) {
                faults.addFailure();
            }
        } else if (start < end) {
            long at = call.getFunction() == Call.Function.FIRST_VALUE ? start : end - 1;
            out.copy(row, unpack(partition, at)[call.getArgument()], 0);
        } else {
            out.setNull(row);
        }
        partition.starts[index] = start;
        partition.ends[index] = end;
        return call.getFrame().hasFrom() ? Math.min(start, end - 1) : end - 1;
    }

    private Column[] unpack(Partition partition, long position) {
        RowCodec.read(partition.row(position), other, 0, 0);
        return other;
    }

    @Override
    public void write(Partition partition, CodedOutputStream out, boolean whole) throws IOException {
        partition.save(out, whole);
        for (Accumulator accumulator : accumulators.values()) {
            accumulator.save(partition.slot, out, whole);
        }
    }

    @Override
    public Partition read(byte[] key, @Nullable Partition before, CodedInputStream in) throws IOException {
        Partition partition = before == null ? newPartition() : before;
        partition.load(in, before == null);
        for (Accumulator accumulator : accumulators.values()) {
            accumulator.load(partition.slot, in);
        }
        return partition;
    }

    @Override
    public void dropped(Partition partition) {
        accumulators.values().forEach(accumulator -> accumulator.reset(partition.slot));
        freeSlots.push(partition.slot);
        partition.release();
    }
}
