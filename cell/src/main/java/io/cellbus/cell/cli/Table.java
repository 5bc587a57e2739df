package io.cellbus.cell.cli;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** Lines up cells in columns, each as wide as its widest cell so far. */
public final class Table {
    private static final int GAP = 2;

    /** A wider cell pushes the rest of its own line aside, and pads no other. */
    private static final int MAX_WIDTH = 80;

    private final int[] widths;
    private final IntPredicate alignsRight;

    public Table(int columns, IntPredicate alignsRight) {
        this.widths = new int[columns];
        this.alignsRight = alignsRight;
    }

    public String lines(List<List<String>> rows) {
        for (List<String> row : rows) {
            Arrays.setAll(widths, i -> Math.clamp(width(row.get(i)), widths[i], MAX_WIDTH));
        }
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            for (int i = 0; i < widths.length; i++) {
                int spare = Math.max(widths[i] - width(row.get(i)), 0);
                int before = alignsRight.test(i) ? spare : 0;
                text.repeat(' ', before)
                        .append(row.get(i))
                        .repeat(' ', i == widths.length - 1 ? 0 : spare - before + GAP);
            }
            text.append('\n');
        }
        return text.toString();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
