package io.cellbus.engine.flow;

import com.google.common.math.LongMath;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.sink.Sink;
import io.cellbus.expr.Faults;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A plan's operators and its sink, wired together. For one thread. */
final class Graph {
    private static final long UNREACHED = Long.MIN_VALUE;

    /**
     * What waits for a stream's watermark.
     *
     * @param next the least that the watermark has yet to reach at which something is given, or END_OF_TIME
     * @param all the least at which all is given, or NO_TIME
     */
    record Pending(long next, long all) {}

    final Sink sink;

    /** The sink's is the last. */
    private final List<Node> nodes = new ArrayList<>();

    Graph(Plan plan, Sink sink, Budget budget, Faults faults, boolean checkpointed) {
        this.sink = sink;
        for (PlanNode node : plan.getNodesList()) {
            List<Node> inputs = node.getInputsList().stream().map(nodes::get).toList();
            List<PlanNode> read = inputs.stream().map(input -> input.plan).toList();
            nodes.add(new Node(
                    nodes.size(),
                    node,
                    inputs,
                    output -> Operators.of(
                            node, new Wiring(read, output, budget, faults, checkpointed), plan.getBounded())));
        }
        nodes.add(new Node(nodes.size(), PlanNode.getDefaultInstance(), List.of(nodes.getLast()), output -> sink));
    }

    Node scanOf(int source) {
        return nodes.stream()
                .filter(node -> node.plan.hasScan() && node.plan.getScan().getSource() == source)
                .findFirst()
                .orElseThrow(() -> Reason.INVALID_ARGUMENT.because("The plan has a source that no node reads."));
    }

    void start() {
        nodes.reversed().forEach(node -> node.operator.start());
    }

    /** Passes on the watermarks of the scans, and all output. */
    void advance() {
        for (Node node : nodes) {
            if (!node.plan.hasScan()) {
                node.advance();
            }
        }
        sink.flush();
    }

    /** No stream is asked to go further than those that are not quiet, since that would only make its next rows late. */
    Pending pendingOn(Node scan, Predicate<Node> quiet) {
        long[] ceilings = ceilings(quiet);
        long next = Operator.END_OF_TIME;
        long all = Operator.NO_TIME;
        long[] lags = new long[nodes.size()];
        Arrays.fill(lags, UNREACHED);
        lags[scan.index] = 0;
        for (Node node : nodes) {
            long lag = lags[node.index];
            if (lag == UNREACHED) {
                continue;
            }
            long until = Math.min(node.operator.pendingUntil(), ceilings[node.index]);
            if (until != Operator.NO_TIME) {
                all = Math.max(all, LongMath.saturatedAdd(until, lag));
                // What this watermark has passed waits for another stream.
                long due = LongMath.saturatedAdd(Math.min(until, node.operator.nextDue()), lag);
                next = due > scan.watermark ? Math.min(next, due) : next;
            }
            for (Node.Edge reader : node.readers) {
                if (reader.to().operator.waitsFor(reader.input())) {
                    int to = reader.to().index;
                    lags[to] = Math.max(lags[to], LongMath.saturatedAdd(lag, node.operator.lag()));
                }
            }
        }
        return new Pending(next, all);
    }

    /** The watermark that each node would be given if the quiet streams had ended. */
    private long[] ceilings(Predicate<Node> quiet) {
        long[] ceilings = new long[nodes.size()];
        for (Node node : nodes) {
            long ceiling = node.plan.hasScan() && !quiet.test(node) ? node.watermark : Operator.END_OF_TIME;
            for (int input = 0; input < node.inputs.size(); input++) {
                Node from = node.inputs.get(input);
                if (node.operator.waitsFor(input) && ceilings[from.index] != Operator.END_OF_TIME) {
                    ceiling = Math.min(ceiling, LongMath.saturatedSubtract(ceilings[from.index], from.operator.lag()));
                }
            }
            ceilings[node.index] = ceiling;
        }
        return ceilings;
    }

    /** No more input can change the result. */
    boolean isSatisfied() {
        boolean[] ended = new boolean[nodes.size()];
        for (Node node : nodes) {
            ended[node.index] = node.isFull()
                    || (!node.plan.hasScan() && node.inputs.stream().allMatch(input -> ended[input.index]));
        }
        return ended[ended.length - 1];
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        for (Node node : nodes) {
            out.writeUInt64NoTag(node.received);
            node.operator.save(out, whole);
        }
    }

    void load(CodedInputStream in) throws IOException {
        for (Node node : nodes) {
            node.received = in.readUInt64();
            node.operator.load(in);
        }
    }
}
