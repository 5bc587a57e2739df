package io.cellbus.sql.query;

import com.google.common.collect.Lists;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.CalcNode;
import io.cellbus.api.stored.Closing;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.UnnestNode;
import io.cellbus.api.stored.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One node of a plan, in words. */
record NodeText(String action, String state, List<String> columns) {
    private static final String NO_STATE = "";

    /** Takes the names of its inputs' columns, side by side. */
    static NodeText of(Plan plan, PlanNode node, List<String> columns) {
        Words words = new Words(columns);
        return switch (node.getKindCase()) {
            case SCAN -> scan(plan.getSources(node.getScan().getSource()));
            case VALUES ->
                new NodeText(
                        "Values, rows: " + node.getValues().getRowsCount(),
                        NO_STATE,
                        IntStream.rangeClosed(1, node.getTypesCount())
                                .mapToObj(column -> "value" + column)
                                .toList());
            case CALC -> words.calc(node.getCalc());
            case UNNEST -> words.unnest(node.getUnnest());
            case UNION -> new NodeText("Union", NO_STATE, columns.subList(0, node.getTypesCount()));
            case LATEST -> new NodeText("Latest message of each key", "one row for each key", columns);
            case WINDOW -> words.window(node.getWindow().getWindowing());
            case AGGREGATE -> words.aggregate(node.getAggregate());
            case JOIN -> words.join(node, plan.getNodes(node.getInputs(0)));
            case TOP ->
                words.top(node.getTop(), plan.getNodes(node.getInputs(0)).getUpdating());
            case OVER -> words.over(node.getOver(), plan.getBounded());
            case KIND_NOT_SET -> throw new IllegalArgumentException("The node has no kind.");
        };
    }

    private static NodeText scan(StreamSource source) {
        List<String> columns = source.getColumnsList().stream()
                .map(column -> column.getName().isEmpty() ? "payload" : column.getName())
                .toList();
        String time = source.hasEventTime()
                ? "; event time " + columns.get(source.getEventTime()) + ", lateness "
                        + TermText.length(source.getLateness())
                : "";
        return new NodeText("Scan " + source.getStream() + ": " + listed(columns) + time, NO_STATE, columns);
    }

    private static String listed(List<String> columns) {
        return columns.isEmpty() ? "no columns" : String.join(", ", columns);
    }

    private record Words(List<String> names) {
        NodeText calc(CalcNode calc) {
            TermText text = new TermText(names);
            List<String> values = calc.getValuesList().stream()
                    .map(value -> text.of(value.getRoot()))
                    .toList();
            String filter = calc.hasCondition()
                    ? "Filter " + text.of(calc.getCondition().getRoot()) + "; select "
                    : "Select ";
            return new NodeText(filter + listed(values), NO_STATE, values);
        }

        NodeText unnest(UnnestNode unnest) {
            String array = names.get(unnest.getArray());
            return new NodeText(
                    (unnest.getOuter() ? "Outer unnest " : "Unnest ") + array,
                    NO_STATE,
                    plus(unnest.getOrdinality() ? List.of(array + "[]", "ordinality") : List.of(array + "[]")));
        }

        NodeText window(Windowing windowing) {
            String state = windowing.getKind() == Windowing.Kind.SESSION ? "the rows of open sessions" : NO_STATE;
            return new NodeText(
                    "Window " + windows(windowing) + by(" for each ", windowing.getSessionKeysList()),
                    state,
                    plus(List.of("window_start", "window_end")));
        }

        private String windows(Windowing windowing) {
            return windowing.getKind() + " " + TermText.length(windowing.getSize())
                    + (windowing.getKind() == Windowing.Kind.HOP
                            ? " every " + TermText.length(windowing.getSlide())
                            : "")
                    + (windowing.getOffset() == 0 ? "" : " offset " + TermText.length(windowing.getOffset()))
                    + (windowing.getZone().isEmpty() ? "" : " in " + windowing.getZone())
                    + " on " + names.get(windowing.getTime());
        }

        NodeText aggregate(AggregateNode node) {
            List<String> calls = node.getCallsList().stream().map(this::call).toList();
            List<String> columns = new ArrayList<>(Lists.transform(node.getKeysList(), names::get));
            String action = "Aggregate" + (calls.isEmpty() ? "" : " " + listed(calls)) + by(" by ", node.getKeysList());
            if (node.hasWindowing()) {
                columns.addAll(List.of("window_start", "window_end"));
                action += " in " + windows(node.getWindowing());
            }
            columns.addAll(calls);
            boolean keepsValues = node.getCallsList().stream()
                    .anyMatch(call -> call.getDistinct() || call.getFunction() == AggregateCall.Function.ARRAY_AGG);
            return new NodeText(
                    action,
                    "each group's totals" + (keepsValues ? " and values" : "")
                            + (node.hasWindowing() ? ", until its window closes" : until(node.getClosing())),
                    columns);
        }

        private String call(AggregateCall call) {
            return call.getFunction() + "(" + (call.getDistinct() ? "DISTINCT " : "")
                    + (call.getArgumentsCount() == 0 ? "*" : by("", call.getArgumentsList())) + ")"
                    + (call.hasFilter() ? " FILTER (" + names.get(call.getFilter()) + ")" : "");
        }

        private String until(Closing closing) {
            return switch (closing.getWhenCase()) {
                case WINDOW_END -> ", until the watermark reaches " + names.get(closing.getWindowEnd());
                case AT_END -> ", until the input ends";
                case WHEN_NOT_SET -> ", without end";
            };
        }

        NodeText join(PlanNode node, PlanNode leftInput) {
            JoinNode join = node.getJoin();
            int leftWidth = leftInput.getTypesCount();
            // A constant for a time makes the whole input one window.
            boolean atEnd = join.hasInterval()
                    && leftInput.hasCalc()
                    && leftInput
                            .getCalc()
                            .getValues(join.getInterval().getLeftTime())
                            .getRoot()
                            .hasLiteral();
            List<String> sided = IntStream.range(0, names.size())
                    .mapToObj(column -> (column < leftWidth ? "left." : "right.") + names.get(column))
                    .toList();
            List<String> on = new ArrayList<>();
            join.getKeysList()
                    .forEach(key -> on.add(sided.get(key.getLeft())
                            + (key.getNullsMatch() ? " IS NOT DISTINCT FROM " : " = ")
                            + sided.get(leftWidth + key.getRight())));
            JoinNode.Interval interval = join.getInterval();
            if (join.hasInterval() && !atEnd) {
                String left = sided.get(interval.getLeftTime());
                String right = sided.get(leftWidth + interval.getRightTime());
                on.add(
                        interval.getWindows()
                                ? left + " = " + right
                                : "(" + right + ") - (" + left + ") from " + TermText.length(interval.getLower())
                                        + " to " + TermText.length(interval.getUpper()));
            }
            if (join.hasCondition()) {
                on.add(new TermText(sided).of(join.getCondition().getRoot()));
            }
            String how = " " + join.getKind() + " join" + (on.isEmpty() ? "" : " on " + String.join(", ", on));
            List<String> columns = names.subList(0, node.getTypesCount());
            if (atEnd) {
                return new NodeText("Unbounded" + how, "both inputs' rows, until the input ends", columns);
            }
            return switch (join.getBoundCase()) {
                case LOOKUP -> new NodeText("Lookup" + how, "the right input's rows", columns);
                case INTERVAL ->
                    interval.getWindows()
                            ? new NodeText("Window" + how, "both inputs' rows, until their window closes", columns)
                            : new NodeText("Interval" + how, "both inputs' rows, until no match can come", columns);
                case BOUND_NOT_SET -> new NodeText("Unbounded" + how, "both inputs' rows, without end", columns);
            };
        }

        NodeText top(TopNode top, boolean inputUpdates) {
            boolean all = top.getLast() == Long.MAX_VALUE;
            String action = (all ? "Sort" : "Top " + top.getLast())
                    + (top.getSkip() == 0 ? "" : " less the first " + top.getSkip())
                    + (top.getRanking() == TopNode.Ranking.ROW_NUMBER ? "" : " by " + top.getRanking())
                    + by(" for each ", top.getPartitionList())
                    + order(top.getOrderList());
            String state = switch (top.getWhenCase()) {
                case ARRIVAL -> "a count for each partition, without end";
                case EVENT_TIME -> "rows until the watermark passes them, and a count for each partition, without end";
                default ->
                    (all || inputUpdates ? "every row" : "each partition's first rows") + until(top.getClosing());
            };
            return new NodeText(action, state, plus(top.getWithRank() ? List.of(top.getRanking() + "()") : List.of()));
        }

        NodeText over(OverNode over, boolean bounded) {
            List<String> calls = over.getCallsList().stream().map(this::call).toList();
            return new NodeText(
                    "Over " + listed(calls) + by(" for each ", over.getPartitionList()) + order(over.getOrderList()),
                    bounded || over.getWindowed()
                            ? "every row, until " + (bounded ? "the input ends" : "its window closes")
                            : "rows until the watermark passes them, and what each partition's frames need",
                    plus(calls));
        }

        private String call(OverNode.Call call) {
            OverNode.Frame frame = call.getFrame();
            LongFunction<String> distance = frame.getRows() ? Long::toString : TermText::length;
            String framed =
                    (frame.getRows() ? " ROWS " : " RANGE ") + (frame.hasFrom() ? distance.apply(frame.getFrom()) : "")
                            + ".." + (frame.hasTo() ? distance.apply(frame.getTo()) : "");
            return switch (call.getFunction()) {
                case FUNCTION_UNSPECIFIED -> call(call.getAggregate()) + framed;
                case SHIFTED ->
                    (call.getDistance() > 0 ? "LEAD(" : "LAG(") + names.get(call.getArgument()) + ", "
                            + Math.abs(call.getDistance()) + ")";
                case FIRST_VALUE, LAST_VALUE -> call.getFunction() + "(" + names.get(call.getArgument()) + ")" + framed;
                default -> call.getFunction() + "()";
            };
        }

        private String order(List<SortKey> keys) {
            return keys.isEmpty()
                    ? ""
                    : " in order of "
                            + listed(Lists.transform(
                                    keys, key -> names.get(key.getColumn()) + (key.getDescending() ? " DESC" : "")));
        }

        private String by(String lead, List<Integer> columns) {
            return columns.isEmpty() ? "" : lead + listed(Lists.transform(columns, names::get));
        }

        private List<String> plus(List<String> more) {
            return Stream.concat(names.stream(), more.stream()).toList();
        }
    }
}
