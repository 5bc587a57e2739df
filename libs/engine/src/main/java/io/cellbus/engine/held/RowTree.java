package io.cellbus.engine.held;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one key in order, with sums of their weights. It is a treap, whose random shape shows in no result and
 * makes every operation logarithmic. For one thread.
 */
public final class RowTree {
    final RowGroups groups;
    final int slot;
    private @Nullable HeldRow root;
    private @Nullable HeldRow last;

    RowTree(RowGroups groups, int slot) {
        this.groups = groups;
        this.slot = slot;
    }

    public @Nullable HeldRow first() {
        return root == null ? null : root.leftmost();
    }

    /** Takes constant time. */
    public @Nullable HeldRow last() {
        return last;
    }

    public int weight() {
        return weightOf(root);
    }

    /**
     * The last row that a new one would follow.
     *
     * @param follows asked only about rows with the same sort key
     */
    public @Nullable HeldRow floor(long sortKey, Predicate<HeldRow> follows) {
        if (last == null || follows(sortKey, follows, last)) {
            return last;
        }
        HeldRow found = null;
        for (HeldRow at = root; at != null; ) {
            if (follows(sortKey, follows, at)) {
                found = at;
                at = at.right;
            } else {
                at = at.left;
            }
        }
        return found;
    }

    private static boolean follows(long sortKey, Predicate<HeldRow> follows, HeldRow row) {
        return sortKey > row.sortKey || (sortKey == row.sortKey && follows.test(row));
    }

    /** The first row whose sort key is no less. */
    public @Nullable HeldRow ceiling(long sortKey) {
        HeldRow found = null;
        for (HeldRow at = root; at != null; ) {
            if (at.sortKey >= sortKey) {
                found = at;
                at = at.left;
            } else {
                at = at.right;
            }
        }
        return found;
    }

    public int weightBefore(HeldRow row) {
        int sum = weightOf(row.left);
        for (HeldRow at = row; at.parent != null; at = at.parent) {
            if (at.parent.right == at) {
                sum += at.parent.subtreeWeight - at.subtreeWeight;
            }
        }
        return sum;
    }

    /** The first row at which the weights add up to so much, which is at least 1. */
    public @Nullable HeldRow reaching(long sum) {
        long rest = sum;
        HeldRow at = root;
        while (at != null) {
            int before = weightOf(at.left);
            if (rest <= before) {
                at = at.left;
            } else if (rest <= before + at.weight) {
                break;
            } else {
                rest -= before + at.weight;
                at = at.right;
            }
        }
        return at;
    }

    public void setWeight(HeldRow row, int weight) {
        int change = weight - row.weight;
        row.weight = weight;
        for (HeldRow at = row; at != null && change != 0; at = at.parent) {
            at.subtreeWeight += change;
        }
    }

    /** Adds a row that weighs nothing, after another or else first. */
    public void insert(HeldRow row, long sortKey, @Nullable HeldRow after) {
        row.tree = this;
        row.sortKey = sortKey;
        row.priority = ThreadLocalRandom.current().nextInt();
        if (after != null && after.right == null) {
            row.parent = after;
            after.right = row;
        } else {
            HeldRow next = after == null ? first() : after.next();
            row.parent = next;
            if (next == null) {
                root = row;
            } else {
                next.left = row;
            }
        }
        if (after == last) {
            last = row;
        }
        while (row.parent != null && row.priority > row.parent.priority) {
            rotateAbove(row, row.parent);
        }
    }

    /** A tree that loses its last row leaves its groups, and must not be used again. */
    public void remove(HeldRow row) {
        setWeight(row, 0);
        if (row == last) {
            last = row.previous();
        }
        while (row.left != null && row.right != null) {
            rotateAbove(row.left.priority > row.right.priority ? row.left : row.right, row);
        }
        replace(row, row.left != null ? row.left : row.right);
        row.parent = null;
        row.left = null;
        row.right = null;
        if (root == null) {
            groups.close(this);
        }
    }

    private void rotateAbove(HeldRow row, HeldRow parent) {
        replace(parent, row);
        HeldRow between;
        if (parent.left == row) {
            between = row.right;
            parent.left = between;
            row.right = parent;
        } else {
            between = row.left;
            parent.right = between;
            row.left = parent;
        }
        if (between != null) {
            between.parent = parent;
        }
        parent.parent = row;
        int whole = parent.subtreeWeight;
        parent.subtreeWeight += weightOf(between) - row.subtreeWeight;
        row.subtreeWeight = whole;
    }

    private void replace(HeldRow row, @Nullable HeldRow with) {
        HeldRow parent = row.parent;
        if (with != null) {
            with.parent = parent;
        }
        if (parent == null) {
            root = with;
        } else if (parent.left == row) {
            parent.left = with;
        } else {
            parent.right = with;
        }
    }

    private static int weightOf(@Nullable HeldRow subtree) {
        return subtree == null ? 0 : subtree.subtreeWeight;
    }
}
