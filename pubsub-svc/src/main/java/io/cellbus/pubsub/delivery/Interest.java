package io.cellbus.pubsub.delivery;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A subscription's subjects and filter. Thread-safe. They are built by the first thread that judges a message. */
final class Interest {
    /** Differs between subscriptions that may match differently. Never 0. */
    final long fingerprint;

    private final @Nullable Supplier<SubjectTrie<Boolean>> subjects;
    private final @Nullable Supplier<Condition> filter;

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

    /** It uses the excerpt up, and may take long. The filter sees only the messages whose subjects match. */
    Matches judge(Excerpt excerpt) {
        SubjectTrie<Boolean> trie = subjects == null ? null : subjects.get();
        BitSet judged = new BitSet();
        BitSet matched = new BitSet();
        Faults faults = new Faults();
        Filtering filtering = filter == null ? null : new Filtering(filter.get(), matched, faults);
        for (Excerpt.Run run : excerpt.runs()) {
            RecordReader record = run.records();
            int first = (int) (run.start() - excerpt.start());
            int place = first;
            for (; record.next(); place++) {
                if (trie != null
                        && !trie.matchesAny(
                                record.array(), record.start(Field.SUBJECT), record.length(Field.SUBJECT))) {
                    continue;
                }
                if (filtering == null) {
                    matched.set(place);
                } else {
                    filtering.add(record, place);
                }
            }
            judged.set(first, place);
        }
        if (filtering != null) {
            filtering.flush();
        }
        return new Matches(fingerprint, excerpt.start(), judged, matched, faults);
    }

    /** Gathers records, so that the filter runs on many at once. */
    private static final class Filtering {
        private final MessageRows rows = new MessageRows();
        private final int[] places = new int[MessageRows.CAPACITY];
        private final int[] selection = new int[MessageRows.CAPACITY];
        private final Condition condition;
        private final BitSet matched;
        private final Faults faults;

        Filtering(Condition condition, BitSet matched, Faults faults) {
            this.condition = condition;
            this.matched = matched;
            this.faults = faults;
        }

        void add(RecordReader record, int place) {
            if (rows.size() == MessageRows.CAPACITY) {
                flush();
            }
            places[rows.size()] = place;
            selection[rows.size()] = rows.size();
            rows.add(record);
        }

        void flush() {
            int kept = condition.select(rows, selection, rows.size(), faults);
            for (int i = 0; i < kept; i++) {
                matched.set(places[selection[i]]);
            }
            rows.clear();
        }
    }
}
