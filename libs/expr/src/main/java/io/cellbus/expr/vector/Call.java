package io.cellbus.expr.vector;

import java.math.BigDecimal;

/** A kernel's view of one row: its arguments, and where its result goes. */
public final class Call {
    private final Frame frame;
    private final Column[] arguments;
    private final Slice[] slices;
    private final Column out;
    private int row;

    Call(Frame frame, Column[] arguments, Column out) {
        this.frame = frame;
        this.arguments = arguments;
        this.slices = new Slice[arguments.length];
        this.out = out;
    }

    void moveTo(int next) {
        row = next;
    }

    public int row() {
        return row;
    }

    public int count() {
        return arguments.length;
    }

    public Column column(int argument) {
        return arguments[argument];
    }

    public byte kind(int argument) {
        return arguments[argument].kind(row);
    }

    public long getLong(int argument) {
        return arguments[argument].getLong(row);
    }

    public int scale(int argument) {
        return arguments[argument].scale(row);
    }

    public double getDouble(int argument) {
        return arguments[argument].getDouble(row);
    }

    public BigDecimal getDecimal(int argument) {
        return arguments[argument].getDecimal(row);
    }

    public Slice text(int argument) {
        if (slices[argument] == null) {
            slices[argument] = new Slice();
        }
        return slices[argument].view(arguments[argument], row);
    }

    public Frame frame() {
        return frame;
    }

    public Column out() {
        return out;
    }

    public void giveBoolean(boolean value) {
        out.setBoolean(row, value);
    }

    public void giveLong(long value) {
        out.setLong(row, value);
    }

    public void giveExact(long unscaled, int scale) {
        out.setExact(row, unscaled, scale);
    }

    public void giveDecimal(BigDecimal value) {
        out.setDecimal(row, value);
    }

    public void giveDouble(double value) {
        out.setDouble(row, value);
    }

    public void giveArgument(int argument) {
        out.copy(row, arguments[argument], row);
    }

    public void givePart(Slice text, int start, int end) {
        out.setText(row, text.array(), start, end);
    }

    public void giveString(String text) {
        beginText().append(text);
        giveText();
    }

    public TextBuilder beginText() {
        return frame.beginText(row);
    }

    /** Gives what was built since {@link #beginText}. */
    public void giveText() {
        frame.finishText(out, row);
    }

    public void spend(long steps) {
        frame.spend(row, steps);
    }

    /** Gives NULL and counts a fault, which is quicker than throwing it. */
    public void fail(Fault fault) {
        out.setNull(row);
        frame.mark(row, fault);
    }
}
