package io.cellbus.engine.state;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Wiring;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Values by key, of which a save can hold only those that changed. Slots differ after a load, so no output may follow
 * their order. It charges the budget for keys; values are their owner's to charge. For one thread.
 */
public final class StateMap<V> {
    public interface Codec<V> {
        /** Unless it must be whole, the value was in the last save, and its changes are enough. */
        void write(V value, CodedOutputStream out, boolean whole) throws IOException;

        /** Takes what the earlier saves left, which is null if the value was written whole. */
        V read(byte[] key, @Nullable V before, CodedInputStream in) throws IOException;

        /** A load has removed the value. */
        void dropped(V value);
    }

    /** The slot's key is in an earlier save. */
    private static final byte SAVED = 1;

    /** The slot is among those that the next save looks at. */
    private static final byte LISTED = 2;

    private final KeyTable keys;
    private final Codec<V> codec;
    private final boolean checkpointed;
    private byte[] marks = new byte[8];
    private int[] listed = new int[8];
    private int listedCount;
    private List<byte[]> removed = new ArrayList<>();
    private final List<@Nullable V> values = new ArrayList<>();

    public StateMap(Wiring wiring, Codec<V> codec) {
        this.keys = new KeyTable(wiring.budget());
        this.codec = codec;
        this.checkpointed = wiring.checkpointed();
    }

    public int size() {
        return keys.size();
    }

    /** Returns its slot, or {@link KeyTable#ABSENT}. */
    public int find(RowCodec key) {
        return keys.find(key.array(), key.length());
    }

    /** Returns its slot, which counts as changed. A new one must be given a value before the next save. */
    public int change(RowCodec key) {
        return change(keys.intern(key.array(), key.length()));
    }

    public int change(int slot) {
        cover(slot);
        if (checkpointed && (marks[slot] & LISTED) == 0) {
            marks[slot] |= LISTED;
            if (listedCount == listed.length) {
                listed = Arrays.copyOf(listed, 2 * listedCount);
            }
            listed[listedCount++] = slot;
        }
        return slot;
    }

    private void cover(int slot) {
        if (slot == values.size()) {
            values.add(null);
            if (slot == marks.length) {
                marks = Arrays.copyOf(marks, 2 * slot);
            }
        }
    }

    public @Nullable V get(int slot) {
        return values.get(slot);
    }

    public void set(int slot, V value) {
        values.set(slot, value);
    }

    public byte[] key(int slot) {
        return keys.key(slot);
    }

    /** Every slot is below this. Those not in use have no value. */
    public int slots() {
        return keys.slots();
    }

    public void remove(int slot) {
        if ((marks[slot] & SAVED) != 0) {
            removed.add(keys.key(slot));
        }
        forget(slot);
    }

    private void forget(int slot) {
        marks[slot] &= LISTED;
        values.set(slot, null);
        keys.remove(slot);
    }

    public void save(CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt32NoTag(whole ? 0 : removed.size());
        for (byte[] key : whole ? List.<byte[]>of() : removed) {
            out.writeByteArrayNoTag(key);
        }
        removed = new ArrayList<>();
        for (int i = 0; i < (whole ? slots() : listedCount); i++) {
            int slot = whole ? i : listed[i];
            V value = values.get(slot);
            if (value != null) {
                out.writeBoolNoTag(true);
                out.writeByteArrayNoTag(keys.key(slot));
                codec.write(value, out, whole || (marks[slot] & SAVED) == 0);
            }
            marks[slot] = value == null ? 0 : SAVED;
        }
        out.writeBoolNoTag(false);
        listedCount = 0;
    }

    public void load(CodedInputStream in) throws IOException {
        for (int left = in.readUInt32(); left > 0; left--) {
            byte[] key = in.readByteArray();
            int slot = keys.find(key, key.length);
            codec.dropped(Objects.requireNonNull(values.get(slot)));
            forget(slot);
        }
        while (in.readBool()) {
            byte[] key = in.readByteArray();
            int slot = keys.internShared(key);
            cover(slot);
            values.set(slot, codec.read(key, values.get(slot), in));
            marks[slot] = SAVED;
        }
    }
}
