package io.cellbus.sql.physical;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.Windowing;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Changes every column that a node names. */
record Renumbering(IntUnaryOperator columns) {
    /** A join's right columns come numbered after its left ones, and leave numbered from 0. */
    PlanNode.Builder apply(PlanNode shape, int leftWidth) {
        PlanNode.Builder node = shape.toBuilder();
        switch (shape.getKindCase()) {
            case UNNEST -> node.getUnnestBuilder().setArray(of(shape.getUnnest().getArray()));
            case LATEST ->
                node.getLatestBuilder()
                        .setKey(of(shape.getLatest().getKey()))
                        .setTombstone(of(shape.getLatest().getTombstone()));
            case WINDOW -> windowing(node.getWindowBuilder().getWindowingBuilder());
            case AGGREGATE -> aggregate(node.getAggregateBuilder());
            case JOIN -> join(node.getJoinBuilder(), leftWidth);
            case TOP -> top(node.getTopBuilder());
            case OVER -> over(node.getOverBuilder());
            default -> {}
        }
        return node;
    }

    private void windowing(Windowing.Builder windowing) {
        List<Integer> keys = of(windowing.getSessionKeysList());
        windowing.setTime(of(windowing.getTime())).clearSessionKeys().addAllSessionKeys(keys);
    }

    private void aggregate(AggregateNode.Builder node) {
        List<Integer> keys = of(node.getKeysList());
        node.clearKeys().addAllKeys(keys).getCallsBuilderList().forEach(this::call);
        if (node.hasWindowing()) {
            windowing(node.getWindowingBuilder());
        }
        if (node.getClosing().hasWindowEnd()) {
            node.getClosingBuilder().setWindowEnd(of(node.getClosing().getWindowEnd()));
        }
    }

    private void call(AggregateCall.Builder call) {
        List<Integer> arguments = of(call.getArgumentsList());
        call.clearArguments().addAllArguments(arguments);
        if (call.hasFilter()) {
            call.setFilter(of(call.getFilter()));
        }
    }

    private void join(JoinNode.Builder node, int leftWidth) {
        node.getKeysBuilderList()
                .forEach(key -> key.setLeft(of(key.getLeft())).setRight(of(key.getRight()) - leftWidth));
        if (node.hasCondition()) {
            node.getConditionBuilder()
                    .setRoot(Terms.renumber(node.getCondition().getRoot(), columns));
        }
        if (node.hasInterval()) {
            JoinNode.Interval.Builder interval = node.getIntervalBuilder();
            interval.setLeftTime(of(interval.getLeftTime())).setRightTime(of(interval.getRightTime()) - leftWidth);
        }
    }

    private void top(TopNode.Builder node) {
        List<Integer> partition = of(node.getPartitionList());
        node.clearPartition().addAllPartition(partition).getOrderBuilderList().forEach(this::sortKey);
        if (node.hasEventTime()) {
            node.setEventTime(of(node.getEventTime()));
        }
        if (node.getClosing().hasWindowEnd()) {
            node.getClosingBuilder().setWindowEnd(of(node.getClosing().getWindowEnd()));
        }
    }

    private void over(OverNode.Builder node) {
        List<Integer> partition = of(node.getPartitionList());
        node.clearPartition().addAllPartition(partition).getOrderBuilderList().forEach(this::sortKey);
        for (OverNode.Call.Builder call : node.getCallsBuilderList()) {
            if (call.hasAggregate()) {
                call(call.getAggregateBuilder());
            }
            if (OverSteps.takesArgument(call)) {
                call.setArgument(of(call.getArgument()));
            }
            if (call.hasFallback()) {
                call.setFallback(of(call.getFallback()));
            }
        }
    }

    private void sortKey(SortKey.Builder key) {
        key.setColumn(of(key.getColumn()));
    }

    private int of(int column) {
        return columns.applyAsInt(column);
    }

    private List<Integer> of(List<Integer> several) {
        return several.stream().map(this::of).toList();
    }
}
