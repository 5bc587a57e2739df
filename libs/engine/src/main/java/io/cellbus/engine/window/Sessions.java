package io.cellbus.engine.window;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The open sessions of every key. Rows share one if they are less than the gap apart. Sessions close in the order of
 * their ends, and then of their numbers. For one thread.
 *
 * @param <C> what a session holds
 */
final class Sessions<C> {
    /** A session, its entries in two trees, and the tree of its key. */
    private static final int BYTES_PER_SESSION = 240;

    private final SessionContents<C> contents;
    private final Budget budget;
    private final int time;
    private final long gap;
    private final int[] keyColumns;
    private final RowCodec codec = new RowCodec();
    private final KeyTable keys;

    /** For each slot of {@link #keys}, by start. */
    private final List<NavigableMap<Long, Session<C>>> byKey = new ArrayList<>();

    private final NavigableSet<Session<C>> byDue = new TreeSet<>(
            Comparator.<Session<C>>comparingLong(session -> session.due).thenComparingLong(session -> session.number));

    /** By number, so that a save holds only the sessions that changed. */
    private final StateMap<Session<C>> stored;

    private long nextNumber;
    private long latestEnd = Operator.NO_TIME;

    private static final class Session<C> {
        final long number;
        final int keySlot;
        final C content;
        int storedSlot = KeyTable.ABSENT;
        long start;
        long end;
        long rows;

        /** Its place in the queue, which catches up with its end only at the head. */
        long due;

        Session(long number, int keySlot, C content) {
            this.number = number;
            this.keySlot = keySlot;
            this.content = content;
        }
    }

    Sessions(Windowing windowing, List<Integer> keyColumns, SessionContents<C> contents, Wiring wiring) {
        this.contents = contents;
        this.budget = wiring.budget();
        this.time = windowing.getTime();
        this.gap = Windows.checkedLength(windowing.getSize());
        this.keyColumns = keyColumns.stream().mapToInt(Integer::intValue).toArray();
        this.keys = new KeyTable(budget);
        this.stored = new StateMap<>(wiring, new SessionCodec());
    }

    /** Returns the content of the row's session, for the caller to add the row to, or null if it is late or has no time. */
    @Nullable
    C admit(RowBatch batch, int row) {
        Column times = batch.columns()[time];
        if (times.isNull(row)) {
            return null;
        }
        long at = times.getLong(row);
        if (at < batch.horizon(row)) {
            batch.rejectAsLate(row);
            return null;
        }
        codec.key(batch.columns(), keyColumns, row);
        Session<C> session = sessionFor(slotOf(codec.array(), codec.length()), at);
        session.rows++;
        markChanged(session);
        return session.content;
    }

    private int slotOf(byte[] key, int length) {
        int slot = keys.intern(key, length);
        if (slot == byKey.size()) {
            byKey.add(new TreeMap<>());
        }
        return slot;
    }

    private Session<C> sessionFor(int keySlot, long at) {
        NavigableMap<Long, Session<C>> ofKey = byKey.get(keySlot);
        Map.Entry<Long, Session<C>> last = ofKey.lowerEntry(at + gap);
        if (last == null || last.getValue().end <= at) {
            return open(nextNumber++, keySlot, at, at + gap);
        }
        Session<C> session = last.getValue();
        // No session is shorter than the gap, so a row reaches at most two.
        Map.Entry<Long, Session<C>> before = at < session.start ? ofKey.lowerEntry(session.start) : null;
        if (before != null && before.getValue().end > at) {
            return join(before.getValue(), session);
        }
        stretch(session, Math.min(session.start, at), Math.max(session.end, at + gap));
        return session;
    }

    private Session<C> open(long number, int keySlot, long start, long end) {
        budget.charge(BYTES_PER_SESSION);
        Session<C> session = new Session<>(number, keySlot, contents.create());
        session.start = start;
        session.due = end;
        byKey.get(keySlot).put(start, session);
        byDue.add(session);
        stretch(session, start, end);
        return session;
    }

    /** The larger one stays, so that no row is moved more than a few times. */
    private Session<C> join(Session<C> earlier, Session<C> later) {
        Session<C> kept = earlier.rows >= later.rows ? earlier : later;
        Session<C> gone = earlier.rows >= later.rows ? later : earlier;
        contents.merge(kept.content, gone.content);
        kept.rows += gone.rows;
        remove(gone);
        stretch(kept, earlier.start, later.end);
        return kept;
    }

    private void stretch(Session<C> session, long start, long end) {
        if (start != session.start) {
            byKey.get(session.keySlot).remove(session.start);
            byKey.get(session.keySlot).put(start, session);
            session.start = start;
        }
        session.end = end;
        latestEnd = Math.max(latestEnd, end);
    }

    private void markChanged(Session<C> session) {
        if (session.storedSlot == KeyTable.ABSENT) {
            codec.clear().addExact(session.number, 0);
            session.storedSlot = stored.change(codec);
            stored.set(session.storedSlot, session);
        } else {
            stored.change(session.storedSlot);
        }
    }

    private void remove(Session<C> session) {
        markChanged(session);
        stored.remove(session.storedSlot);
        forget(session);
    }

    private void forget(Session<C> session) {
        byDue.remove(session);
        NavigableMap<Long, Session<C>> ofKey = byKey.get(session.keySlot);
        ofKey.remove(session.start);
        if (ofKey.isEmpty()) {
            keys.remove(session.keySlot);
        }
        contents.discard(session.content);
        budget.refund(BYTES_PER_SESSION);
    }

    /** Gives and drops the sessions that end by the watermark. */
    void close(long watermark) {
        while (!byDue.isEmpty() && byDue.first().due <= watermark) {
            if (headIsInPlace()) {
                Session<C> session = byDue.first();
                contents.give(session.content, keys.key(session.keySlot), session.start, session.end);
                remove(session);
            }
        }
    }

    /** Moves the head of the queue back if it has grown since it was queued. */
    private boolean headIsInPlace() {
        Session<C> head = byDue.first();
        if (head.due == head.end) {
            return true;
        }
        byDue.removeFirst();
        head.due = head.end;
        byDue.add(head);
        return false;
    }

    long firstEnd() {
        while (!byDue.isEmpty()) {
            if (headIsInPlace()) {
                return byDue.first().end;
            }
        }
        return Operator.END_OF_TIME;
    }

    long lastEnd() {
        return byDue.isEmpty() ? Operator.NO_TIME : latestEnd;
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt64NoTag(nextNumber);
        stored.save(out, whole);
    }

    void load(CodedInputStream in) throws IOException {
        nextNumber = in.readUInt64();
        stored.load(in);
    }

    private final class SessionCodec implements StateMap.Codec<Session<C>> {
        @Override
        public void write(Session<C> session, CodedOutputStream out, boolean whole) throws IOException {
            out.writeSInt64NoTag(session.start);
            out.writeSInt64NoTag(session.end);
            if (whole) {
                out.writeUInt64NoTag(session.number);
                out.writeByteArrayNoTag(keys.key(session.keySlot));
            }
            out.writeUInt64NoTag(session.rows);
            contents.save(session.content, out, whole);
        }

        @Override
        public Session<C> read(byte[] packedNumber, @Nullable Session<C> before, CodedInputStream in)
                throws IOException {
            long start = in.readSInt64();
            long end = in.readSInt64();
            Session<C> session = before;
            if (session == null) {
                long number = in.readUInt64();
                byte[] key = in.readByteArray();
                session = open(number, slotOf(key, key.length), start, end);
            }
            stretch(session, start, end);
            session.rows = in.readUInt64();
            contents.load(session.content, in);
            return session;
        }

        @Override
        public void dropped(Session<C> session) {
            forget(session);
        }
    }
}
