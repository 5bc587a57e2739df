package io.cellbus.expr.vector;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The working memory of an evaluation: a stack of columns, each row's faults, and what each row has spent. Limits are
 * per row, so that no result depends on the other rows of its batch. For one thread.
 */
public final class Frame {
    private static final int KEPT_COLUMNS = 16;
    private static final int CHUNK_BYTES_PER_ROW = 32;

    private final Source source;
    private final int capacity;
    private final TextBuilder builder;
    private final List<Slot> stack = new ArrayList<>();
    private final Deque<int[]> spareSelections = new ArrayDeque<>();
    private final Column[] shared = new Column[ExpressionLimits.DEPTH + 1];
    private final int[] heldBytes;
    private final long[] spentSteps;
    private int height;
    private boolean spent;
    private byte @Nullable [] marks;

    public Frame(Source source, int capacity) {
        this.source = source;
        this.capacity = capacity;
        this.builder = new TextBuilder(capacity * CHUNK_BYTES_PER_ROW);
        this.heldBytes = new int[capacity];
        this.spentSteps = new long[capacity];
    }

    public Source source() {
        return source;
    }

    /** Ends an evaluation, and returns the {@link Fault#bit}s of each row, if any has one. */
    public byte @Nullable [] finish() {
        releaseAll();
        if (spent) {
            Arrays.fill(spentSteps, 0, source.size(), 0);
            builder.dropLargeChunk();
            spent = false;
        }
        if (stack.size() > KEPT_COLUMNS) {
            stack.subList(KEPT_COLUMNS, stack.size()).clear();
        }
        return takeMarks();
    }

    /** A column that lasts until the stack is released to below it. */
    public Column push() {
        if (height == stack.size()) {
            stack.add(new Slot(new Column(capacity)));
        }
        return stack.get(height++).column;
    }

    public int height() {
        return height;
    }

    public void releaseAll() {
        release(0, null);
    }

    /** Frees the columns from this height up, below which the column of a result may lie. */
    void release(int toHeight, @Nullable Column result) {
        while (height > toHeight) {
            Slot freed = stack.get(--height);
            freed.column.forget(source.size());
            if (freed.charged) {
                refund(freed, result);
            }
        }
    }

    /** A result's text may be a slice of the freed text, in which case the result takes over the charge. */
    private void refund(Slot freed, @Nullable Column result) {
        int[] charges = freed.charges(capacity);
        for (int row = 0; row < source.size(); row++) {
            if (charges[row] != 0 && result != null && result.kind(row) >= Kind.TEXT) {
                slotOf(result).charges(capacity)[row] += charges[row];
            } else {
                heldBytes[row] -= charges[row];
            }
            charges[row] = 0;
        }
        freed.charged = false;
    }

    private Slot slotOf(Column column) {
        int at = height - 1;
        while (stack.get(at).column != column) {
            at--;
        }
        return stack.get(at);
    }

    public TextBuilder beginText(int row) {
        spent = true;
        builder.begin(Math.min(ExpressionLimits.textBytes(source.bytesOf(row)) - heldBytes[row], stepsLeft(row)));
        return builder;
    }

    /** The column must be on the stack. */
    public void finishText(Column out, int row) {
        int length = builder.finish(out, row);
        heldBytes[row] += length;
        slotOf(out).charges(capacity)[row] += length;
        spend(row, length);
    }

    public long allocatedTextBytes() {
        return builder.allocatedBytes();
    }

    public long stepsLeft(int row) {
        return ExpressionLimits.steps(source.bytesOf(row)) - spentSteps[row];
    }

    /** Throws {@link Fault#FAILED} if the row cannot afford it, which leaves the row nothing. */
    public void spend(int row, long steps) {
        long left = stepsLeft(row);
        spent = true;
        spentSteps[row] += Math.min(steps, left);
        if (steps > left) {
            throw Fault.FAILED;
        }
    }

    /** A copy of a selection, to narrow and then give back. */
    public int[] borrowCopy(int[] rows, int count) {
        int[] copy = spareSelections.isEmpty() ? new int[capacity] : spareSelections.pop();
        System.arraycopy(rows, 0, copy, 0, count);
        return copy;
    }

    public void giveBack(int[] selection) {
        spareSelections.push(selection);
    }

    /** The values that terms use more than once, by the depth of the term. */
    Column[] shared() {
        return shared;
    }

    public void mark(int row, Fault fault) {
        if (marks == null) {
            marks = new byte[source.size()];
        }
        marks[row] |= fault.bit();
    }

    /** Removes and returns the marks made so far. */
    public byte @Nullable [] takeMarks() {
        byte[] taken = marks;
        marks = null;
        return taken;
    }

    public void addMarks(byte @Nullable [] added) {
        if (marks == null) {
            marks = added;
        } else if (added != null) {
            for (int row = 0; row < added.length; row++) {
                marks[row] |= added[row];
            }
        }
    }

    private static final class Slot {
        final Column column;
        boolean charged;
        private int @Nullable [] charges;

        Slot(Column column) {
            this.column = column;
        }

        /** The bytes of computed text that each row holds. */
        int[] charges(int capacity) {
            if (charges == null) {
                charges = new int[capacity];
            }
            charged = true;
            return charges;
        }
    }
}
