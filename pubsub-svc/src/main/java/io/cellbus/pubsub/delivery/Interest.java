package io.cellbus.pubsub.delivery;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import io.cellbus.api.Limits;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.v1.Subscription;
import io.cellbus.expr.Condition;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.platform.subject.SubjectTrie;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import java.util.BitSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A subscription's subjects and filter. Thread-safe. They are built by the first thread that judges a message. */
final class Interest {
    /** What a message costs besides its bytes. It also keeps a lot within {@link MessageRows#CAPACITY}. */
    private static final int MESSAGE_BYTES = 128;

    private static final int MAX_LOT_BYTES = 64 * Limits.KIB;
    private static final long LOT_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final int LOT_GROWTH = 4;

    /** Differs between subscriptions that may match differently. Never 0. */
    final long fingerprint;

    private final @Nullable Supplier<SubjectTrie<Boolean>> subjects;
    private final @Nullable Supplier<Condition> filter;

    /** How much is judged between two looks at the clock. It follows how long that takes. */
    private volatile int lotBytes = MESSAGE_BYTES;

    private Interest(Subscription spec, long fingerprint) {
        this.fingerprint = fingerprint;
        this.subjects = spec.getSubjectsCount() == 0 ? null : Suppliers.memoize(() -> trieOf(spec));
        this.filter = spec.getFilterTree().isEmpty()
                ? null
                : Suppliers.memoize(() -> Condition.of(Frames.decode(
                        Expression.getDefaultInstance(), spec.getFilterTree().toByteArray())));
    }

    /** Null for a subscription that takes every message. */
    static @Nullable Interest of(Subscription spec) {
        if (!SubscriptionSpecs.isSelective(spec)) {
            return null;
        }
        byte[] essence = Subscription.newBuilder()
                .addAllSubjects(new TreeSet<>(spec.getSubjectsList()))
                .setFilterTree(spec.getFilterTree())
                .build()
                .toByteArray();
        return new Interest(
                spec, Hashing.farmHashFingerprint64().hashBytes(essence).asLong() | 1);
    }

    private static SubjectTrie<Boolean> trieOf(Subscription spec) {
        SubjectTrie<Boolean> trie = new SubjectTrie<>();
        spec.getSubjectsList().forEach(pattern -> trie.add(pattern, true));
        return trie;
    }

    /**
     * Judges the excerpt from its start, until the time is up or a message is over {@code maxBytes}, and uses it up.
     * The filter sees only the messages whose subjects match.
     */
    Matches judge(Excerpt excerpt, int maxBytes, long nanos) {
        Slice slice = new Slice(maxBytes, nanos);
        for (Excerpt.Run run : excerpt.runs()) {
            if (!slice.judge(run.records(), (int) (run.start() - excerpt.start()))) {
                break;
            }
        }
        slice.endLot();
        slice.filtering.giveBack();
        return new Matches(fingerprint, excerpt.start(), slice.judged, slice.matched, slice.faults);
    }

    private final class Slice {
        final BitSet judged = new BitSet();
        final BitSet matched = new BitSet();
        final Faults faults = new Faults();
        final Filtering filtering = Filtering.borrow();

        private final @Nullable SubjectTrie<Boolean> trie = subjects == null ? null : subjects.get();
        private final @Nullable Condition condition = filter == null ? null : filter.get();
        private final int maxBytes;
        private final long deadlineNanos;
        private long lotBeganNanos = System.nanoTime();
        private int lotLimit = lotBytes;
        private int gatheredBytes;

        Slice(int maxBytes, long nanos) {
            this.maxBytes = maxBytes;
            this.deadlineNanos = lotBeganNanos + nanos;
        }

        /** Returns whether it may go on. */
        boolean judge(RecordReader record, int first) {
            int place = first;
            boolean goesOn = true;
            while (goesOn && record.next()) {
                int bytes = record.recordEnd() - record.recordStart();
                if (bytes > maxBytes) {
                    goesOn = false;
                    break;
                }
                add(record, place++);
                gatheredBytes += MESSAGE_BYTES + bytes;
                if (gatheredBytes >= lotLimit) {
                    endLot();
                    goesOn = lotBeganNanos - deadlineNanos < 0;
                }
            }
            judged.set(first, place);
            return goesOn;
        }

        private void add(RecordReader record, int place) {
            if (trie != null
                    && !trie.matchesAny(record.array(), record.start(Field.SUBJECT), record.length(Field.SUBJECT))) {
                return;
            }
            if (condition == null) {
                matched.set(place);
            } else {
                filtering.add(record, place);
            }
        }

        void endLot() {
            if (gatheredBytes == 0) {
                return;
            }
            if (condition != null) {
                filtering.flush(condition, matched, faults);
            }
            long now = System.nanoTime();
            long fitting = gatheredBytes * LOT_NANOS / Math.max(1, now - lotBeganNanos);
            lotLimit = Math.clamp(fitting, MESSAGE_BYTES, Math.min(MAX_LOT_BYTES, LOT_GROWTH * lotLimit));
            lotBytes = lotLimit;
            lotBeganNanos = now;
            gatheredBytes = 0;
        }
    }
}
