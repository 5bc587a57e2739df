package io.cellbus.engine.flow;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.TopNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** An operator, and its place among the others. */
final class Node {
    /** Where a node's rows go. */
    record Edge(Node to, int input) {}

    final int index;
    final PlanNode plan;
    final List<Node> inputs;
    final List<Edge> readers = new ArrayList<>();
    final Operator operator;

    /** Of its output. */
    long watermark = Operator.NO_TIME;

    /** The rows that it has been given. */
    long received;

    Node(int index, PlanNode plan, List<Node> inputs, Function<Consumer<RowBatch>, Operator> maker) {
        this.index = index;
        this.plan = plan;
        this.inputs = inputs;
        this.operator = maker.apply(this::emit);
        for (int input = 0; input < inputs.size(); input++) {
            inputs.get(input).readers.add(new Edge(this, input));
        }
    }

    void emit(RowBatch batch) {
        for (Edge reader : readers) {
            reader.to().received += batch.count();
            reader.to().operator.accept(reader.input(), batch);
        }
    }

    /** Its inputs have advanced before it. */
    void advance() {
        long least = Operator.END_OF_TIME;
        for (int input = 0; input < inputs.size(); input++) {
            if (operator.waitsFor(input)) {
                least = Math.min(least, inputs.get(input).watermark);
            }
        }
        if (least != Operator.NO_TIME) {
            watermark = operator.advance(least);
        }
    }

    /** It is a LIMIT that has had all the rows that it keeps. */
    boolean isFull() {
        TopNode top = plan.getTop();
        return plan.hasTop()
                && ((top.getArrival() && top.getPartitionCount() == 0 && received >= top.getLast())
                        || top.getLast() == 0);
    }
}
