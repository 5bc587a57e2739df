package io.cellbus.engine.join;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.expr.Condition;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Joins two inputs, and lets go of rows that can have no more matches. Each side's {@link Role} sets the mode. */
final class Join implements Operator {
    private final JoinNode join;
    private final Wiring wiring;
    private final Side left;
    private final Side right;
    private final Emitter emitter;
    private final JoinOutput output;
    private final @Nullable Condition condition;
    private final boolean judgesLateness;
    private @Nullable Residual residual;

    Join(PlanNode node, Wiring wiring) {
        this.join = node.getJoin();
        this.wiring = wiring;
        PlanNode leftInput = wiring.inputs().get(0);
        PlanNode rightInput = wiring.inputs().get(1);
        Role leftRole = Role.ofLeft(node, leftInput.getUpdating() || rightInput.getUpdating());
        this.left = new Side(leftRole, leftInput, join.getKeysList(), JoinNode.Key::getLeft, wiring);
        this.right = new Side(Role.ofRight(node), rightInput, join.getKeysList(), JoinNode.Key::getRight, wiring);
        this.emitter = new Emitter(node.getTypesCount(), wiring);
        this.output = new JoinOutput(emitter, left);
        this.condition = join.hasCondition() ? Condition.of(join.getCondition()) : null;
        this.judgesLateness = join.hasInterval() && !join.getInterval().getWindows();
    }

    @Override
    public void accept(int input, RowBatch batch) {
        if (condition != null && residual == null) {
            residual = new Residual(condition, left.width + right.width, wiring);
        }
        if (join.getLookup() && input == 0) {
            emitter.passOn(batch.arrival());
        }
        Side own = input == 0 ? left : right;
        Matching matching =
                new Matching(batch, own, input == 0 ? right : left, !Role.testsExistence(join), residual, output);
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (judgesLateness && isLate(batch.columns()[own.role.time()], row, batch.horizon(row))) {
                batch.rejectAsLate(row);
            } else {
                matching.add(row);
            }
        }
        matching.finish();
        emitter.flush();
    }

    private static boolean isLate(Column times, int row, long horizon) {
        return !times.isNull(row) && times.getLong(row) < horizon;
    }

    @Override
    public long advance(long watermark) {
        for (int count = 1; expireOne(watermark); count++) {
            if (count % RowBatch.CAPACITY == 0) {
                wiring.budget().check();
            }
        }
        emitter.flush();
        return watermark == NO_TIME || watermark == END_OF_TIME ? watermark : watermark - lag();
    }

    /** The two sides take turns by time, so that the order does not depend on the watermark's steps. */
    private boolean expireOne(long watermark) {
        HeldRow first = left.expiredBy(watermark);
        HeldRow second = right.expiredBy(first == null ? watermark : left.expiryOf(first) - 1);
        Side side = second == null ? left : right;
        HeldRow row = second == null ? first : second;
        if (row == null) {
            return false;
        }
        if (side.isWaiting(row)) {
            output.giveAlone(side, row, RowBatch.causeAt(side.expiryOf(row)), false);
        }
        side.remove(row);
        return true;
    }

    @Override
    public boolean waitsFor(int input) {
        return input == 0 || !join.getLookup();
    }

    /**
     * Rows that wait only for a match are no reason to move an idle input's watermark, which would make its next rows
     * late. They become one when they threaten to pile up past the budget.
     */
    @Override
    public long pendingUntil() {
        return wiring.budget().isHalfSpent()
                ? Math.max(left.heldUntil(), right.heldUntil())
                : Math.max(left.pendingUntil(), right.pendingUntil());
    }

    @Override
    public long nextDue() {
        return Math.min(left.nextDue(), right.nextDue());
    }

    /** A row that is still kept may yet be given, with its time. */
    @Override
    public long lag() {
        return Math.max(0, Math.max(left.role.latest(), right.role.latest()));
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        left.save(out, whole);
        right.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        left.load(in);
        right.load(in);
    }
}
