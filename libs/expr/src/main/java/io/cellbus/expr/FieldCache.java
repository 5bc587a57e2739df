package io.cellbus.expr;

import io.cellbus.expr.json.FieldScanner;
import io.cellbus.expr.json.FieldTree;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.ExpressionLimits;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** The payload fields that have been read from a batch of messages, by path. */
final class FieldCache {
    private final MessageRows messages;
    private final Map<String, Entry> entries = new HashMap<>();
    private final Deque<Entry> spare = new ArrayDeque<>();

    FieldCache(MessageRows messages) {
        this.messages = messages;
    }

    /** A row that lacks this field is read for all the tree's fields. The values are not yet settled. */
    Column read(FieldTree tree, int field, int[] rows, int count) {
        Entry entry = entry(tree.key(field));
        int first = 0;
        while (first < count && entry.present[rows[first]]) {
            first++;
        }
        if (first < count) {
            scan(tree, entry.present, rows, first, count);
        }
        return entry.column;
    }

    private void scan(FieldTree tree, boolean[] present, int[] rows, int first, int count) {
        Entry[] filled = new Entry[tree.size()];
        Column[] columns = new Column[filled.length];
        for (int i = 0; i < filled.length; i++) {
            filled[i] = entry(tree.key(i));
            columns[i] = filled[i].column;
        }
        FieldScanner scanner = new FieldScanner(tree, columns);
        for (int i = first; i < count; i++) {
            int row = rows[i];
            if (present[row]) {
                continue;
            }
            messages.scan(row, scanner);
            for (Entry entry : filled) {
                entry.present[row] = true;
            }
        }
    }

    private Entry entry(String key) {
        Entry entry = entries.get(key);
        if (entry == null) {
            entry = spare.isEmpty() ? new Entry() : spare.pop();
            entries.put(key, entry);
        }
        return entry;
    }

    /** Between evaluations, bounds what many expressions with different fields can keep. */
    void trim() {
        if (entries.size() > ExpressionLimits.FIELDS) {
            clear();
        }
    }

    void clear() {
        for (Entry entry : entries.values()) {
            Arrays.fill(entry.present, 0, messages.size(), false);
            entry.column.forget(messages.size());
            spare.push(entry);
        }
        entries.clear();
    }

    private final class Entry {
        final Column column = new Column(messages.capacity);
        final boolean[] present = new boolean[messages.capacity];
    }
}
