package io.cellbus.engine.join;

import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;

/**
 * What a join does with the rows of one input.
 *
 * @param time the column that an interval bounds, or {@link #NO_COLUMN}
 * @param earliest the least by which the time of a match follows a row's own
 * @param latest the most
 * @param lifetime a row can have no more matches once the watermark is so far past its time
 */
record Role(Keeping keeping, Alone alone, int time, long earliest, long latest, long lifetime) {
    static final int NO_COLUMN = -1;

    /** Longer than any two times are apart, and safe to add to one. */
    private static final long FOREVER = 1L << 61;

    enum Keeping {
        NOTHING,
        EVERY_ROW,
        /** A row's first match settles what is given for it. */
        UNTIL_MATCHED,
        /** Only whether a key has rows matters, so one row stands for all, and its tally counts the others. */
        ONE_PER_KEY
    }

    /** When a row is given without a partner. */
    enum Alone {
        NEVER,
        WHILE_MATCHED,
        WHILE_UNMATCHED,
        /** Once it is known that no match will come. */
        IF_NEVER_MATCHED
    }

    static Role ofLeft(PlanNode node, boolean inputsUpdate) {
        JoinNode join = node.getJoin();
        Keeping keeping = testsExistence(join) && !inputsUpdate ? Keeping.UNTIL_MATCHED : Keeping.EVERY_ROW;
        Alone alone = switch (join.getKind()) {
            case SEMI -> Alone.WHILE_MATCHED;
            case LEFT, FULL, ANTI -> unmatched(node);
            default -> Alone.NEVER;
        };
        JoinNode.Interval interval = join.getInterval();
        return of(
                join,
                join.getLookup() ? Keeping.NOTHING : keeping,
                alone,
                interval.getLeftTime(),
                clamp(interval.getLower()),
                clamp(interval.getUpper()));
    }

    static Role ofRight(PlanNode node) {
        JoinNode join = node.getJoin();
        JoinNode.Interval interval = join.getInterval();
        boolean keysSuffice = testsExistence(join) && !join.hasCondition() && !join.hasInterval();
        return of(
                join,
                keysSuffice ? Keeping.ONE_PER_KEY : Keeping.EVERY_ROW,
                join.getKind() == JoinNode.Kind.FULL ? unmatched(node) : Alone.NEVER,
                interval.getRightTime(),
                -clamp(interval.getUpper()),
                -clamp(interval.getLower()));
    }

    private static Role of(JoinNode join, Keeping keeping, Alone alone, int time, long earliest, long latest) {
        return join.hasInterval()
                ? new Role(
                        keeping,
                        alone,
                        time,
                        earliest,
                        latest,
                        join.getInterval().getWindows() ? 0 : latest + 1)
                : new Role(keeping, alone, NO_COLUMN, 0, 0, Operator.END_OF_TIME);
    }

    static boolean testsExistence(JoinNode join) {
        return join.getKind() == JoinNode.Kind.SEMI || join.getKind() == JoinNode.Kind.ANTI;
    }

    private static Alone unmatched(PlanNode node) {
        return node.getUpdating() || node.getJoin().getLookup() ? Alone.WHILE_UNMATCHED : Alone.IF_NEVER_MATCHED;
    }

    private static long clamp(long bound) {
        return Math.clamp(bound, -FOREVER, FOREVER);
    }

    boolean expires() {
        return time != NO_COLUMN || alone == Alone.IF_NEVER_MATCHED;
    }
}
