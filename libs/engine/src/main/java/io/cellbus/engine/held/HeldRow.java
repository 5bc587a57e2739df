package io.cellbus.engine.held;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row that an operator keeps. It carries its own links, so that keeping it takes no further object. */
public final class HeldRow {
    final byte[] bytes;
    final long number;

    // Of HeldRows:
    int tally;
    boolean tallyUnsaved;
    boolean removed;

    @Nullable
    HeldRow earlierTwin;

    // Of RowTree:
    @Nullable
    RowTree tree;

    @Nullable
    HeldRow parent;

    @Nullable
    HeldRow left;

    @Nullable
    HeldRow right;

    long sortKey;
    int priority;
    int weight;
    int subtreeWeight;

    HeldRow(byte[] bytes, long number) {
        this.bytes = bytes;
        this.number = number;
    }

    /** As {@link RowCodec#row} packed it. */
    public byte[] bytes() {
        return bytes;
    }

    /** It rises in the order of arrival. */
    public long number() {
        return number;
    }

    /** A count of the operator's, which is saved with the row. */
    public int tally() {
        return tally;
    }

    public boolean isRemoved() {
        return removed;
    }

    public RowTree tree() {
        return Objects.requireNonNull(tree);
    }

    public long sortKey() {
        return sortKey;
    }

    public int weight() {
        return weight;
    }

    /** The row after it in its tree. */
    public @Nullable HeldRow next() {
        if (right != null) {
            return right.leftmost();
        }
        HeldRow at = this;
        while (at.parent != null && at.parent.right == at) {
            at = at.parent;
        }
        return at.parent;
    }

    public @Nullable HeldRow previous() {
        HeldRow at = left;
        if (at != null) {
            while (at.right != null) {
                at = at.right;
            }
            return at;
        }
        at = this;
        while (at.parent != null && at.parent.left == at) {
            at = at.parent;
        }
        return at.parent;
    }

    HeldRow leftmost() {
        HeldRow at = this;
        while (at.left != null) {
            at = at.left;
        }
        return at;
    }
}
