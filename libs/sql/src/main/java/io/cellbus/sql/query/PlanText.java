package io.cellbus.sql.query;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What EXPLAIN gives: each node after its inputs, with the state that it keeps, and then the result. */
public final class PlanText {
    private PlanText() {}

    public static String of(Plan plan) {
        List<String> lines = new ArrayList<>();
        List<List<String>> columns = new ArrayList<>();
        for (PlanNode node : plan.getNodesList()) {
            NodeText text = NodeText.of(
                    plan,
                    node,
                    node.getInputsList().stream()
                            .map(columns::get)
                            .flatMap(List::stream)
                            .toList());
            // A computed column is named by its expression, which must not grow from node to node.
            columns.add(text.columns().stream().map(Refusal::excerpt).toList());
            String inputs = node.getInputsList().stream()
                    .map(input -> "#" + (input + 1))
                    .collect(Collectors.joining(", "));
            lines.add("#" + columns.size() + (inputs.isEmpty() ? "" : " <- " + inputs) + ": " + text.action());
            if (!text.state().isEmpty()) {
                lines.add("    keeps " + text.state());
            }
        }
        lines.add("Result: " + String.join(", ", plan.getNamesList()) + "; " + changes(plan));
        return lines.stream().map(CharMatcher.anyOf("\r\n")::removeFrom).collect(Collectors.joining("\n"));
    }

    private static String changes(Plan plan) {
        if (!plan.getUpdating()) {
            return plan.getBounded() ? "given once" : "append-only";
        }
        if (!plan.hasKey()) {
            return "updating, keyed by the whole row";
        }
        return plan.getKey().getColumnsCount() == 0
                ? "updating, one row"
                : "updating, keyed by "
                        + String.join(", ", Lists.transform(plan.getKey().getColumnsList(), plan::getNames));
    }
}
