package io.cellbus.engine.core;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.expr.Faults;
import java.util.List;
import java.util.function.Consumer;

/**
 * What an operator is given.
 *
 * @param inputs the nodes that it reads
 * @param faults counts the values that could not be computed
 * @param checkpointed it will be saved; if not, it must keep no record of changes
 */
public record Wiring(
        List<PlanNode> inputs, Consumer<RowBatch> output, Budget budget, Faults faults, boolean checkpointed) {}
