package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One aggregate call in each of many slots. It skips the rows that its FILTER rejects and those with a NULL argument.
 * A result depends only on the rows that are in the slot, not on their order. For one thread.
 */
public final class Accumulator {
    private static final int NONE = -1;

    private final Fold fold;
    private final Account account;
    private final Faults faults;
    private final int filter;
    private final int[] required;

    /** A JSON column that must hold a number. */
    private final int number;

    private int capacity;

    private Accumulator(AggregateCall call, List<Term.Type> inputTypes, boolean retracts, Wiring wiring) {
        int[] arguments =
                call.getArgumentsList().stream().mapToInt(Integer::intValue).toArray();
        Term.Type type = arguments.length == 0 ? Term.Type.TYPE_UNSPECIFIED : inputTypes.get(arguments[0]);
        Function function = call.getFunction();
        this.account = new Account(wiring.budget());
        this.faults = wiring.faults();
        this.filter = call.hasFilter() ? call.getFilter() : NONE;
        this.required = function == Function.SINGLE_VALUE ? new int[0] : arguments;
        Fold plain = foldOf(function, arguments, type, retracts, account);
        this.number = plain instanceof Moments && type == Term.Type.JSON ? arguments[0] : NONE;
        if (call.getDistinct() && function != Function.MIN && function != Function.MAX) {
            Fold inner = foldOf(function, IntStream.range(0, arguments.length).toArray(), type, retracts, account);
            this.fold = new Distinct(arguments, retracts, inner, account);
        } else {
            this.fold = plain;
        }
    }

    /** Only one that {@code retracts} takes {@link #retract}, which costs some functions memory. */
    public static Accumulator of(AggregateCall call, List<Term.Type> inputTypes, boolean retracts, Wiring wiring) {
        return new Accumulator(call, inputTypes, retracts, wiring);
    }

    private static Fold foldOf(Function function, int[] arguments, Term.Type type, boolean retracts, Account account) {
        return switch (function) {
            case COUNT -> new Counts();
            case SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
                new Moments(function, arguments[0], type, account);
            case MIN, MAX, ARG_MIN, ARG_MAX -> {
                int[] compared = arguments.length == 1 ? arguments : new int[] {arguments[1], arguments[0]};
                int direction = function == Function.MAX || function == Function.ARG_MAX ? 1 : -1;
                yield retracts
                        ? new SortedValues(function, compared, type, account)
                        : new Extremes(compared, direction, account);
            }
            case SINGLE_VALUE, ARRAY_AGG -> new SortedValues(function, arguments, type, account);
            case FUNCTION_UNSPECIFIED, UNRECOGNIZED ->
                throw new CellbusException(Reason.INVALID_ARGUMENT, "The plan calls an unknown aggregate function.");
        };
    }

    /** Makes room for at least so many slots. New ones are empty. */
    public void grow(int slots) {
        if (slots > capacity) {
            int larger = Math.max(slots, 2 * capacity);
            account.charge((long) (larger - capacity) * fold.bytesPerSlot());
            fold.resize(larger);
            capacity = larger;
        }
    }

    /** Drops every slot, and gives all its bytes back to the budget. It may grow again. */
    public void release() {
        fold.resize(0);
        capacity = 0;
        account.release();
    }

    public void add(int slot, Column[] columns, int row) {
        if (takes(columns, row, true)) {
            fold.change(slot, columns, row, 1);
        }
    }

    /** The slot must hold an equal row. */
    public void retract(int slot, Column[] columns, int row) {
        if (takes(columns, row, false)) {
            fold.change(slot, columns, row, -1);
        }
    }

    /** Adds each of the first rows to the slot at the same index. */
    void addAll(int[] slots, Column[] columns, int[] rows, int count) {
        if (takesAll(columns, rows, count)) {
            fold.addAll(slots, columns, rows, count);
            return;
        }
        int[] takenSlots = new int[count];
        int[] takenRows = new int[count];
        int taken = 0;
        for (int i = 0; i < count; i++) {
            takenSlots[taken] = slots[i];
            takenRows[taken] = rows[i];
            taken += takes(columns, rows[i], true) ? 1 : 0;
        }
        fold.addAll(takenSlots, columns, takenRows, taken);
    }

    private boolean takesAll(Column[] columns, int[] rows, int count) {
        if (filter != NONE || number != NONE) {
            return false;
        }
        for (int index : required) {
            Column column = columns[index];
            for (int i = 0; i < count; i++) {
                if (column.isNull(rows[i])) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean takes(Column[] columns, int row, boolean countsFault) {
        if (filter != NONE && !columns[filter].isTrue(row)) {
            return false;
        }
        for (int index : required) {
            if (columns[index].isNull(row)) {
                return false;
            }
        }
        boolean fits = number == NONE || Kind.isDecimal(columns[number].kind(row));
        if (!fits && countsFault) {
            faults.addFailure();
        }
        return fits;
    }

    void merge(int slot, Accumulator from, int fromSlot) {
        fold.merge(slot, from.fold, fromSlot);
    }

    void mergeAll(int[] slots, Accumulator from, int[] fromSlots, int count) {
        fold.mergeAll(slots, from.fold, fromSlots, count);
    }

    /** Returns false, having set NULL, if the result is out of range. That is the caller's to count. */
    public boolean result(int slot, Column out, int row) {
        try {
            fold.result(slot, out, row);
            return true;
        } catch (Fault fault) {
            out.setNull(row);
            return false;
        }
    }

    public void reset(int slot) {
        fold.reset(slot);
    }

    /** Unless {@code whole}, it may write only what changed since the slot was last saved or loaded. */
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        fold.save(slot, out, whole);
    }

    public void load(int slot, CodedInputStream in) throws IOException {
        fold.load(slot, in);
    }
}
