package io.cellbus.streaming.runner;

import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import java.util.BitSet;

/** Says when changed SQL can go on where the earlier SQL stopped. */
public final class Continuity {
    private Continuity() {}

    /** Neither plan may remember anything of a stream's messages. A table is read again. */
    public static boolean allows(Plan before, Plan after) {
        return isStateless(before) && isStateless(after);
    }

    private static boolean isStateless(Plan plan) {
        BitSet streamed = new BitSet();
        for (int i = 0; i < plan.getNodesCount(); i++) {
            PlanNode node = plan.getNodes(i);
            boolean fromStream = node.hasScan()
                    ? !plan.getSources(node.getScan().getSource()).getTable()
                    : node.getInputsList().stream().anyMatch(streamed::get);
            if (fromStream && !forgets(node, streamed)) {
                return false;
            }
            streamed.set(i, fromStream);
        }
        return !plan.getUpdating() && streamed.get(plan.getNodesCount() - 1);
    }

    private static boolean forgets(PlanNode node, BitSet streamed) {
        return switch (node.getKindCase()) {
            case SCAN, CALC, UNNEST -> true;
            case UNION -> node.getInputsList().stream().allMatch(streamed::get);
            case JOIN -> node.getJoin().getLookup() && !streamed.get(node.getInputs(1));
            default -> false;
        };
    }
}
