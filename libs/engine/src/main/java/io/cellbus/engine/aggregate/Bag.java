package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.state.Account;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Packed values, each with how often it occurs. Once it has been saved, it can save just the counts that changed. */
final class Bag {
    private static final int OWN_BYTES = 160;
    private static final int BYTES_PER_VALUE = 104;

    private final Map<Member, Member> members;
    private final Account account;

    /** In order, with those that left. Null if the next save must be whole. */
    private @Nullable List<Member> changed;

    /** Comparable, so that values whose hashes collide cannot slow a hash map down. */
    static final class Member implements Comparable<Member> {
        private final byte[] value;
        private long count;
        private boolean listed;

        private Member(byte[] value) {
            this.value = value;
        }

        byte[] value() {
            return value;
        }

        long count() {
            return count;
        }

        @Override
        public int compareTo(Member other) {
            return Arrays.compare(value, other.value);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Member member && Arrays.equals(value, member.value);
        }

        @Override
        public int hashCode() {
            // The small factor of Arrays.hashCode makes nearby numbers collide.
            int hash = 0;
            for (byte part : value) {
                hash = hash * 0x01000193 + part;
            }
            return hash;
        }
    }

    /** @param order null if values are equal only when their bytes are, and their order does not matter */
    Bag(@Nullable Comparator<Member> order, Account account) {
        this.members = order == null ? HashMap.newHashMap(2) : new TreeMap<>(order);
        this.account = account;
        account.charge(OWN_BYTES);
    }

    Collection<Member> members() {
        return members.keySet();
    }

    /** Adds a value unless it is there. Returns whether it was new. */
    boolean include(byte[] value) {
        Member member = find(value);
        return member.count == 0 && setCount(member, 1);
    }

    /** Returns whether the value came or went. */
    boolean change(byte[] value, long times) {
        Member member = find(value);
        return setCount(member, member.count + times);
    }

    private Member find(byte[] value) {
        Member fresh = new Member(value);
        Member member = members.putIfAbsent(fresh, fresh);
        if (member != null) {
            return member;
        }
        account.charge(BYTES_PER_VALUE + value.length);
        return fresh;
    }

    private boolean setCount(Member member, long count) {
        if (count < 0) {
            throw new IllegalStateException("A value was retracted that had not been added");
        }
        boolean came = member.count == 0;
        member.count = count;
        if (count == 0) {
            members.remove(member);
            account.charge(-(BYTES_PER_VALUE + member.value.length));
        }
        if (changed != null && !member.listed) {
            member.listed = true;
            changed.add(member);
        }
        if (changed != null && changed.size() > members.size()) {
            changed = null;
        }
        return came || count == 0;
    }

    void release() {
        long bytes = OWN_BYTES;
        for (Member member : members()) {
            bytes += BYTES_PER_VALUE + member.value.length;
        }
        account.charge(-bytes);
    }

    boolean knowsChanges() {
        return changed != null;
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        Collection<Member> written = whole ? members() : Objects.requireNonNull(changed);
        out.writeUInt32NoTag(written.size());
        for (Member member : written) {
            out.writeByteArrayNoTag(member.value);
            out.writeUInt64NoTag(member.count);
            member.listed = false;
        }
        changed = new ArrayList<>();
    }

    void load(CodedInputStream in) throws IOException {
        changed = null;
        for (int left = in.readUInt32(); left > 0; left--) {
            setCount(find(in.readByteArray()), in.readUInt64());
        }
        changed = new ArrayList<>();
    }
}
