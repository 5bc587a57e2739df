package io.cellbus.expr.json;

import com.google.common.collect.ObjectArrays;
import io.cellbus.api.stored.Term.Step;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One step of a {@link FieldTree}, with the steps that follow it. */
final class PathNode {
    static final int NO_FIELD = -1;

    /** The ways in which a name matches, from worst to best. */
    static final int DIFFERENT = -1;

    static final int OTHER_CASE = 0;
    static final int SAME = 1;

    private static final PathNode[] NONE = {};
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final long CASE_BITS = 0x2020202020202020L;

    final int id;
    final Step step;
    final byte[] name;
    private final boolean anyCase;

    /** The name's first eight bytes, the bits that it fills, and those that no change of case alters. */
    private final long head;

    private final long headBits;
    private final long caselessBits;

    /** The field whose path ends here. */
    int field = NO_FIELD;

    PathNode[] members = NONE;
    PathNode[] elements = NONE;

    /** Has the bit of each member's length, modulo 64. */
    long nameLengths;

    int longestName;
    int lastIndex;

    PathNode(int id, Step step) {
        this.id = id;
        this.step = step;
        this.anyCase = step.hasName();
        this.name = (anyCase ? step.getNameBytes() : step.getExactNameBytes()).toByteArray();
        this.head = JsonBytes.word(Arrays.copyOf(name, Long.BYTES), 0);
        this.headBits = name.length < Long.BYTES ? (1L << (Byte.SIZE * name.length)) - 1 : -1;
        this.caselessBits = (head & HIGH_BITS) == 0 ? headBits & ~CASE_BITS : 0;
    }

    boolean isLeaf() {
        return members.length == 0 && elements.length == 0;
    }

    @Nullable
    PathNode child(Step next) {
        for (PathNode child : next.hasIndex() ? elements : members) {
            if (child.step.equals(next)) {
                return child;
            }
        }
        return null;
    }

    void add(PathNode child) {
        if (child.step.hasIndex()) {
            elements = ObjectArrays.concat(elements, child);
            lastIndex = Math.max(lastIndex, child.step.getIndex());
        } else {
            members = ObjectArrays.concat(members, child);
            nameLengths |= 1L << child.name.length;
            longestName = Math.max(longestName, child.name.length);
        }
    }

    /** For a name as long as this one. */
    int match(byte[] array, int start) {
        if (start <= array.length - Long.BYTES) {
            long differing = JsonBytes.word(array, start) ^ head;
            if ((differing & caselessBits) != 0) {
                return DIFFERENT;
            }
            if ((differing & headBits) == 0 && name.length <= Long.BYTES) {
                return SAME;
            }
        }
        return matchEachByte(array, start);
    }

    private int matchEachByte(byte[] array, int start) {
        int match = SAME;
        for (int i = 0; i < name.length; i++) {
            byte own = name[i];
            byte other = array[start + i];
            if (own == other) {
                continue;
            }
            if (anyCase && (own & other) < 0) {
                String found = new String(array, start, name.length, StandardCharsets.UTF_8);
                return found.equalsIgnoreCase(step.getName()) ? OTHER_CASE : DIFFERENT;
            }
            int lower = own | 0x20;
            if (!anyCase || (own ^ other) != 0x20 || lower < 'a' || lower > 'z') {
                return DIFFERENT;
            }
            match = OTHER_CASE;
        }
        return match;
    }
}
