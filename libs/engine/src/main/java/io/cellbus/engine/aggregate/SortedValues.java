package io.cellbus.engine.aggregate;

import io.cellbus.api.Limits;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.state.Account;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.NavigableSet;

/** The functions that need every value: ARRAY_AGG, SINGLE_VALUE, and the extremes of rows that may be retracted. */
final class SortedValues extends BagFold {

    private final Function function;
    private final int[] compared;
    private final Term.Type type;
    private final RowCodec codec = new RowCodec();

    /** @param type that of the last compared column, which is the one that results hold */
    SortedValues(Function function, int[] compared, Term.Type type, Account account) {
        super(ascending(compared.length), account);
        this.function = function;
        this.compared = compared;
        this.type = type;
    }

    private static Comparator<Bag.Member> ascending(int width) {
        Column pair = new Column(2);
        return (left, right) -> {
            int order = 0;
            for (int i = 0, leftAt = 0, rightAt = 0; order == 0 && i < width; i++) {
                leftAt = RowCodec.read(left.value(), leftAt, pair, 0);
                rightAt = RowCodec.read(right.value(), rightAt, pair, 1);
                order = pair.isNull(0) || pair.isNull(1)
                        ? Boolean.compare(pair.isNull(1), pair.isNull(0))
                        : RowOrder.compareValues(pair, 0, pair, 1);
            }
            return order;
        };
    }

    @Override
    byte[] pack(Column[] columns, int row) {
        codec.clear();
        for (int index : compared) {
            codec.addValue(columns[index], row);
        }
        return codec.toBytes();
    }

    @Override
    void change(int slot, byte[] value, long times) {
        bag(slot).change(value, times);
    }

    @Override
    public void result(int slot, Column out, int row) {
        NavigableSet<Bag.Member> members = (NavigableSet<Bag.Member>) members(slot);
        if (members.isEmpty()) {
            out.setNull(row);
            return;
        }
        switch (function) {
            case MIN, ARG_MIN -> give(members.first(), out, row);
            case MAX, ARG_MAX -> give(members.last(), out, row);
            case ARRAY_AGG -> giveArray(members, out, row);
            default -> {
                if (members.size() > 1 || members.first().count() > 1) {
                    throw Fault.FAILED;
                }
                give(members.first(), out, row);
            }
        }
    }

    private static void give(Bag.Member member, Column out, int row) {
        for (int at = 0; at < member.value().length; ) {
            at = RowCodec.read(member.value(), at, out, row);
        }
    }

    private void giveArray(Collection<Bag.Member> members, Column out, int row) {
        JsonWriter json = new JsonWriter(Long.BYTES * members.size());
        for (Bag.Member member : members) {
            give(member, out, row);
            for (long left = member.count(); left > 0; left--) {
                json.put(json.size() == 0 ? '[' : ',');
                json.value(type, out, row);
                if (json.size() >= Limits.PAYLOAD_BYTES) {
                    throw Fault.FAILED;
                }
            }
        }
        json.put(']');
        out.setSlice(row, Kind.ARRAY, Arrays.copyOf(json.array(), json.size()), 0, json.size());
    }
}
