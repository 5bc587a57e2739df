package io.cellbus.expr;

import io.cellbus.expr.vector.Fault;
import org.jspecify.annotations.Nullable;

/** Counts the rows that an evaluation could not fully compute. A row counts once for each reason. For one thread. */
public final class Faults {
    private long notJson;
    private long wrongType;
    private long failed;
    private long rows;
    private boolean @Nullable [] excused;

    /** A field was needed of a payload that is not JSON. */
    public long notJson() {
        return notJson;
    }

    /** A value was not of the type needed, or text did not spell it. */
    public long wrongType() {
        return wrongType;
    }

    /** An overflow, a division by zero, or a limit passed. */
    public long failed() {
        return failed;
    }

    /** Counts a value that was computed elsewhere, such as a sum that overflows. */
    public void addFailure() {
        rows++;
        failed++;
    }

    /** The rows that have a fault of any kind. */
    public long rows() {
        return rows;
    }

    /** Leaves the marked rows of the next evaluations uncounted, until it is given null. */
    public void excuse(boolean @Nullable [] marked) {
        excused = marked;
    }

    public void clear() {
        rows = 0;
        notJson = 0;
        wrongType = 0;
        failed = 0;
    }

    void add(byte @Nullable [] marks) {
        if (marks != null) {
            for (int row = 0; row < marks.length; row++) {
                int mark = excused != null && excused[row] ? 0 : marks[row];
                rows += Integer.signum(mark);
                notJson += Integer.signum(mark & Fault.NOT_JSON.bit());
                wrongType += Integer.signum(mark & Fault.WRONG_TYPE.bit());
                failed += Integer.signum(mark & Fault.FAILED.bit());
            }
        }
    }
}
