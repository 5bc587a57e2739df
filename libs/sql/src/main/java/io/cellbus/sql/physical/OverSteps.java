package io.cellbus.sql.physical;

import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.sql.parser.SqlParserPos;

/** OVER, unless it is a ranking that a filter turns into a top-N. */
record OverSteps(Draft draft, Sources sources) {
    /** The ranking, if that is the node's only call. */
    static Optional<TopNode.Builder> asTop(OverNode node) {
        TopNode.Ranking ranking = switch (node.getCalls(0).getFunction()) {
            case ROW_NUMBER -> TopNode.Ranking.ROW_NUMBER;
            case RANK -> TopNode.Ranking.RANK;
            case DENSE_RANK -> TopNode.Ranking.DENSE_RANK;
            default -> null;
        };
        return ranking == null || node.getCallsCount() > 1
                ? Optional.empty()
                : Optional.of(TopNode.newBuilder()
                        .setRanking(ranking)
                        .addAllPartition(node.getPartitionList())
                        .addAllOrder(node.getOrderList()));
    }

    Relation over(Relation rows, OverNode written, SqlParserPos place) {
        Relation input = draft.settled(rows).withClocks();
        OverNode.Builder node = written.toBuilder();
        Facts facts = input.facts();
        Optional<TimeRole> window = draft.bounded ? Optional.empty() : windowOf(input, written);
        if (!draft.bounded) {
            TimeRole role = window.isPresent() ? window.get() : requireContinuous(input, written, place);
            if (window.isPresent()) {
                node.setWindowed(true).addOrderBuilder(0);
            } else if (Terms.typeOf(input.value(written.getOrder(0).getColumn())) == Term.Type.INTEGER) {
                node.getCallsBuilderList().forEach(call -> toMicros(call.getFrameBuilder()));
            }
            input = input.plus(List.of(role.instant()));
            node.getOrderBuilder(0).setColumn(input.indexOf(role.instant()));
            facts = input.facts().keepingClock(input.indexOf(input.step().column(role.clock())));
        }
        List<Term.Type> inputTypes = facts.types();
        List<Term.Type> types = written.getCallsList().stream()
                .map(call -> typeOf(call, inputTypes))
                .toList();
        return draft.add(PlanNode.newBuilder().setOver(node), List.of(input), facts.plus(types))
                .columnsAround(rows.width(), input.width());
    }

    /** The window that each partition lies in. Its time will come first in the order, where a RANGE would measure it. */
    private static Optional<TimeRole> windowOf(Relation input, OverNode node) {
        return input.facts()
                .windowEnd(node.getPartitionList())
                .filter(_ -> node.getCallsList().stream().noneMatch(OverSteps::measures))
                .flatMap(end -> input.step().roleOf(input.value(end)));
    }

    private static boolean measures(OverNode.Call call) {
        OverNode.Frame frame = call.getFrame();
        return hasFrame(call) && !frame.getRows() && (frame.getFrom() != 0 || frame.getTo() != 0);
    }

    private TimeRole requireContinuous(Relation input, OverNode node, SqlParserPos place) {
        String orFilter = asTop(node).isPresent()
                ? " For a top-N, keep only the first ranks, as in QUALIFY RANK() OVER (...) <= 10."
                : "";
        if (input.updating()) {
            throw Refusal.at(place, Hints.updatingInput("OVER") + orFilter);
        }
        TimeRole role = TopSteps.leadingTime(input, node.getOrderList())
                .orElseThrow(() -> Refusal.at(
                        place,
                        "To run continuously, OVER must ORDER BY an event time first, ascending, or PARTITION BY a window."
                                + (orFilter.isEmpty() ? Hints.eventTimes(sources) : orFilter)));
        for (OverNode.Call call : node.getCallsList()) {
            if (call.getFunction() == OverNode.Call.Function.SHIFTED && call.getDistance() > 0) {
                throw Refusal.at(
                        place,
                        "LEAD cannot run continuously, because its row may never come. Use LAG, or run the query once.");
            }
            OverNode.Frame frame = call.getFrame();
            if (hasFrame(call) && (!frame.hasTo() || frame.getTo() > 0)) {
                throw Refusal.at(
                        place,
                        "A frame with FOLLOWING cannot run continuously. End it at CURRENT ROW, or run the query once.");
            }
            if (measures(call) && role.slack() != 0) {
                throw Refusal.at(
                        place,
                        "RANGE cannot measure the window_start of windows in a time zone continuously. Use ROWS, or window_end.");
            }
        }
        return role;
    }

    private static void toMicros(OverNode.Frame.Builder frame) {
        if (!frame.getRows() && frame.hasFrom()) {
            frame.setFrom(TimeUnit.MILLISECONDS.toMicros(frame.getFrom()));
        }
        if (!frame.getRows() && frame.hasTo()) {
            frame.setTo(TimeUnit.MILLISECONDS.toMicros(frame.getTo()));
        }
    }

    private static boolean hasFrame(OverNode.Call call) {
        return call.hasAggregate() || (takesArgument(call) && call.getFunction() != OverNode.Call.Function.SHIFTED);
    }

    static boolean takesArgument(OverNode.CallOrBuilder call) {
        return switch (call.getFunction()) {
            case SHIFTED, FIRST_VALUE, LAST_VALUE -> true;
            default -> false;
        };
    }

    private static Term.Type typeOf(OverNode.Call call, List<Term.Type> input) {
        if (call.hasAggregate()) {
            return call.getAggregate().getType();
        }
        return takesArgument(call) ? input.get(call.getArgument()) : Term.Type.INTEGER;
    }
}
