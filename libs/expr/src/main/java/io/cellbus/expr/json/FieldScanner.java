package io.cellbus.expr.json;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import org.jspecify.annotations.Nullable;

/** Reads a tree's fields from valid JSON in one pass, which ends as soon as all are found. For one thread. */
public final class FieldScanner {
    /** Stands for the end of a value that was not read to its end. */
    private static final int UNKNOWN = -1;

    private final PathNode root;
    private final Column[] columns;

    /** For each node, the visit of its object in which it last matched, plus how well. */
    private final long[] matches;

    private final @Nullable MemberName[] firstNames;
    private long visits;
    private int limit;
    private int row;

    /** Takes a column for each field. */
    public FieldScanner(FieldTree tree, Column... columns) {
        this.root = tree.root();
        this.columns = columns;
        this.matches = new long[tree.nodes()];
        this.firstNames = new MemberName[tree.nodes()];
    }

    /** Sets a row of every column, to values that {@link JsonValues#settle} completes. */
    public void scan(byte[] array, int start, int end, int intoRow) {
        fillAll(intoRow, Kind.NULL);
        limit = end;
        row = intoRow;
        read(root, array, start, false);
    }

    public void fillAll(int intoRow, byte kind) {
        for (Column column : columns) {
            column.setKind(intoRow, kind);
        }
    }

    /** Returns the position after the value, or {@link #UNKNOWN}. */
    private int read(PathNode node, byte[] array, int start, boolean needsEnd) {
        int end = UNKNOWN;
        byte first = array[start];
        boolean whole = node.field != PathNode.NO_FIELD;
        if (first == '{' && node.members.length > 0) {
            end = readMembers(node, array, start, needsEnd && !whole);
        } else if (first == '[' && node.elements.length > 0) {
            end = readElements(node, array, start, needsEnd && !whole);
        }
        if (first != '{' && first != 'n') {
            fill(node.members, Kind.WRONG_TYPE);
        }
        if (first != '[' && first != 'n') {
            fill(node.elements, Kind.WRONG_TYPE);
        }
        return whole ? JsonValues.read(array, start, limit, columns[node.field], row) : end;
    }

    private int readMembers(PathNode node, byte[] array, int start, boolean needsEnd) {
        visits += 2;
        long visit = visits;
        int waiting = node.members.length;
        int at = JsonBytes.skipSpace(array, start + 1);
        for (MemberName name = firstName(node); array[at] == '"'; name = name.next()) {
            int value = JsonBytes.skipSpace(array, name.read(array, at));
            int end = UNKNOWN;
            for (int i = name.firstMatch; i < name.matchesEnd; i++) {
                PathNode member = node.members[i];
                int match = name.matches[i];
                if (match != PathNode.DIFFERENT && isBestYet(member, visit, match)) {
                    waiting -= match == PathNode.SAME ? 1 : 0;
                    end = member.isLeaf()
                            ? JsonValues.read(array, value, limit, columns[member.field], row)
                            : read(member, array, value, needsEnd || waiting > 0);
                }
            }
            if (waiting == 0) {
                return needsEnd ? JsonBytes.skipRest(array, end == UNKNOWN ? value : end) : UNKNOWN;
            }
            at = JsonBytes.skipComma(array, end == UNKNOWN ? JsonBytes.skipValue(array, value) : end);
        }
        return at + 1;
    }

    private MemberName firstName(PathNode node) {
        MemberName name = firstNames[node.id];
        if (name == null) {
            name = new MemberName(node, 0);
            firstNames[node.id] = name;
        }
        return name;
    }

    /** If so, drops what a worse match has read. */
    private boolean isBestYet(PathNode member, long visit, int match) {
        long before = matches[member.id];
        if (before >= visit + match) {
            return false;
        }
        if (before >= visit) {
            fill(member, Kind.NULL);
        }
        matches[member.id] = visit + match;
        return true;
    }

    private int readElements(PathNode node, byte[] array, int start, boolean needsEnd) {
        int at = JsonBytes.skipSpace(array, start + 1);
        for (int index = 1; array[at] != ']'; index++) {
            int end = UNKNOWN;
            for (PathNode element : node.elements) {
                if (element.step.getIndex() == index) {
                    end = read(element, array, at, needsEnd || index < node.lastIndex);
                }
            }
            if (index == node.lastIndex) {
                return needsEnd ? JsonBytes.skipRest(array, end == UNKNOWN ? at : end) : UNKNOWN;
            }
            at = JsonBytes.skipComma(array, end == UNKNOWN ? JsonBytes.skipValue(array, at) : end);
        }
        return at + 1;
    }

    private void fill(PathNode[] nodes, byte kind) {
        for (PathNode node : nodes) {
            fill(node, kind);
        }
    }

    private void fill(PathNode node, byte kind) {
        if (node.field != PathNode.NO_FIELD) {
            columns[node.field].setKind(row, kind);
        }
        fill(node.members, kind);
        fill(node.elements, kind);
    }
}
