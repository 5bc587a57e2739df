package io.cellbus.sql.physical;

import com.google.common.collect.Sets;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Top-N, deduplication and ORDER BY. */
record TopSteps(Draft draft) {
    Relation sort(Relation input, List<SortKey> order, Ranks ranks) {
        if (!draft.bounded && !ranks.hasEnd() && leadingTime(input, order).isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because(
                    (order.isEmpty() ? "OFFSET" : "ORDER BY")
                            + " without LIMIT cannot run continuously, because a stream has no last row. Add a LIMIT, or run the query once.");
        }
        Relation ranked = top(
                input,
                TopNode.newBuilder().setRanking(TopNode.Ranking.ROW_NUMBER).addAllOrder(order),
                ranks);
        return new Relation(ranked.step(), ranked.conditions(), ranked.values().subList(0, input.width()));
    }

    /** Gives the input's columns and then the rank. The node has its partition, order and ranking. */
    Relation top(Relation rows, TopNode.Builder node, Ranks ranks) {
        if (ranks.isEmpty()) {
            return draft.filter(top(rows, node, new Ranks(0, 1)), List.of(Terms.FALSE));
        }
        node.setSkip(ranks.skip()).setLast(ranks.last());
        Set<Integer> partition = Set.copyOf(node.getPartitionList());
        Relation input = rows.withClocks();
        Optional<Integer> windowEnd = input.facts().windowEnd(node.getPartitionList());
        Optional<TimeRole> leading = leadingTime(input, node.getOrderList());
        boolean numbers = node.getRanking() == TopNode.Ranking.ROW_NUMBER;

        Facts facts;
        if (numbers && partition.isEmpty() && node.getOrderCount() == 0 && !input.updating()) {
            node.setArrival(true);
            facts = input.facts();
        } else if (draft.bounded) {
            node.setClosing(Draft.AT_END);
            facts = input.facts().withUpdating(false);
        } else if (windowEnd.isPresent()) {
            if (!partition.contains(windowEnd.get())) {
                node.addPartition(windowEnd.get());
            }
            node.getClosingBuilder().setWindowEnd(windowEnd.get());
            facts = input.facts().keepingClock(windowEnd.get());
        } else if (leading.isPresent()) {
            Term time = leading.get().instant();
            input = input.plus(List.of(time));
            node.setEventTime(input.indexOf(time)).getOrderBuilder(0).setColumn(input.indexOf(time));
            facts = input.facts()
                    .keepingClock(
                            input.indexOf(input.step().column(leading.get().clock())));
        } else if (numbers && node.getOrderCount() == 0 && !input.updating()) {
            node.setArrival(true);
            facts = input.facts();
        } else {
            facts = input.facts().withUpdating(true);
        }

        List<Set<Integer>> keys = new ArrayList<>(facts.keys());
        if (numbers) {
            keys.addFirst(ranks.last() - ranks.skip() == 1 ? partition : Sets.union(partition, Set.of(input.width())));
        }
        return draft.add(
                        PlanNode.newBuilder().setTop(node),
                        List.of(input),
                        facts.plus(List.of(Term.Type.INTEGER)).withKeys(keys))
                .columnsAround(rows.width(), input.width());
    }

    /** The role of the first sort key, if the rows then come in the order in which the watermark passes them. */
    static Optional<TimeRole> leadingTime(Relation input, List<SortKey> order) {
        if (order.isEmpty() || order.getFirst().getDescending()) {
            return Optional.empty();
        }
        Term first = input.value(order.getFirst().getColumn());
        // A constant that is added changes no order. Text does not sort as the times that it spells.
        return TimeSum.shiftedColumn(first)
                .flatMap(column -> input.step().roleOf(input.step().column(column)))
                .filter(TimeRole::tellsClock)
                .filter(_ -> Terms.typeOf(first) == Term.Type.TIMESTAMP || Terms.typeOf(first) == Term.Type.INTEGER);
    }
}
