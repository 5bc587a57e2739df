package io.cellbus.engine.sink;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.json.JsonWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Nets out adjacent changes that have one cause, and gives an upsert or a tombstone for each key that they alter. */
final class Upserts extends Sink {
    private static final int CHANGE_BYTES = 200;

    private final MessageKeys keys;

    /** Null if the result has a unique key. */
    private final @Nullable Occurrences occurrences;

    /** By message key or, if there is no unique key, by the hash of the row. */
    private Map<ByteString, Change> changes = new LinkedHashMap<>();

    private long cause;
    private long heldBytes;

    Upserts(Plan plan, RowFormat format, Output output, Wiring wiring) {
        super(format, output, wiring.budget());
        List<Term.Type> types = plan.getNodesList().getLast().getTypesList();
        List<Integer> all = IntStream.range(0, types.size()).boxed().toList();
        this.keys = new MessageKeys(plan.hasKey() ? plan.getKey().getColumnsList() : all, types);
        this.occurrences = plan.hasKey() ? null : new Occurrences(wiring);
    }

    @Override
    public void accept(int input, RowBatch batch) {
        budget.check();
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (batch.causes()[row] != cause) {
                giveChanges();
                cause = batch.causes()[row];
            }
            // A row that is too large counts as absent, so its key's earlier row does not stay in its place.
            JsonWriter json = spell(batch, row);
            if (json != null) {
                ByteString key = occurrences == null
                        ? keys.of(batch.columns(), row)
                        : ByteString.copyFromUtf8(keys.hash(batch.columns(), row));
                note(key, json.toByteString(), batch.retracts(row));
            }
        }
    }

    private void note(ByteString key, ByteString json, boolean retraction) {
        Change change = changes.computeIfAbsent(key, _ -> new Change());
        long before = change.bytes;
        change.apply(json, retraction, occurrences == null);
        long grown = change.bytes - before + (before == 0 ? key.size() : 0);
        heldBytes += grown;
        budget.charge(grown);
    }

    @Override
    public void flush() {
        giveChanges();
        super.flush();
    }

    private void giveChanges() {
        if (changes.isEmpty()) {
            return;
        }
        changes.forEach(occurrences == null ? this::giveKeyed : this::giveCopies);
        changes = new LinkedHashMap<>(4);
        budget.refund(heldBytes);
        heldBytes = 0;
    }

    private void giveKeyed(ByteString key, Change change) {
        if (change.copies < 0) {
            delete(key);
        } else if (!change.added.isEmpty()) {
            upsert(key, change.added.getLast());
        }
    }

    private void giveCopies(ByteString hash, Change change) {
        if (change.copies == 0) {
            return;
        }
        long before = Objects.requireNonNull(occurrences).add(hash, change.copies);
        for (long copy = before + 1; copy <= before + change.copies; copy++) {
            budget.check();
            upsert(keyOf(hash, copy), change.added.getLast());
        }
        for (long copy = before; copy > Math.max(0, before + change.copies); copy--) {
            delete(keyOf(hash, copy));
        }
    }

    private static ByteString keyOf(ByteString hash, long copy) {
        return hash.concat(ByteString.copyFromUtf8("-" + copy));
    }

    private void upsert(ByteString key, ByteString json) {
        output.upsert(Region.of(key), Region.of(json));
        written++;
    }

    private void delete(ByteString key) {
        output.delete(Region.of(key));
        written++;
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        super.save(out, whole);
        if (occurrences != null) {
            occurrences.state().save(out, whole);
        }
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        super.load(in);
        if (occurrences != null) {
            occurrences.state().load(in);
        }
    }

    /** What is left of a key's insertions and retractions once equal ones cancel. */
    private static final class Change {
        final List<ByteString> added = new ArrayList<>(1);
        final List<ByteString> removed = new ArrayList<>(1);
        long copies;
        long bytes;

        void apply(ByteString json, boolean retraction, boolean unique) {
            copies += retraction ? -1 : 1;
            bytes = Math.max(bytes, CHANGE_BYTES + 2L * json.size());
            if (!unique) {
                if (added.isEmpty() && !retraction) {
                    added.add(json);
                }
            } else if (!(retraction ? added : removed).remove(json)) {
                (retraction ? removed : added).add(json);
            }
        }
    }
}
