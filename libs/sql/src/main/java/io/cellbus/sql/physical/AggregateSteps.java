package io.cellbus.sql.physical;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GROUP BY: fused with its window, closed by a window's end or by that of the input, or else updating. */
record AggregateSteps(Draft draft) {
    Relation aggregate(Relation input, List<Integer> keys, List<AggregateCall> calls) {
        return fused(input, keys, calls).orElseGet(() -> grouped(input, keys, calls));
    }

    private Relation grouped(Relation rows, List<Integer> written, List<AggregateCall> calls) {
        Relation input = rows.withClocks();
        Optional<Integer> windowEnd = input.facts().windowEnd(written);
        List<Integer> keys =
                Stream.concat(written.stream(), windowEnd.stream()).distinct().toList();
        AggregateNode.Builder node = AggregateNode.newBuilder().addAllKeys(keys).addAllCalls(calls);
        if (draft.bounded) {
            node.setClosing(Draft.AT_END);
        } else {
            windowEnd.ifPresent(end -> node.getClosingBuilder().setWindowEnd(end));
        }
        Facts facts = keysOf(input, keys)
                .keepingClock(windowEnd.map(keys::indexOf).orElse(-1))
                .plus(typesOf(calls))
                .withKeys(List.of(firstColumns(written.size())))
                .withUpdating(!node.hasClosing());
        return draft.add(PlanNode.newBuilder().setAggregate(node), List.of(input), facts)
                .columnsAround(written.size(), keys.size());
    }

    /** One node that finds the windows too, so that no row is copied or kept for each of them. */
    private Optional<Relation> fused(Relation input, List<Integer> written, List<AggregateCall> calls) {
        Step window = input.step();
        if (!window.shape.hasWindow()) {
            return Optional.empty();
        }
        Windowing windowing = window.shape.getWindow().getWindowing();
        boolean sessions = windowing.getKind() == Windowing.Kind.SESSION;
        int start = window.inputs.getFirst().width();
        Predicate<Term> readsWindow = term -> Terms.columns(term).anyMatch(column -> column >= start);
        List<Integer> keys = written.stream()
                .filter(key -> !readsWindow.test(input.value(key)))
                .toList();
        boolean fuses = keys.size() < written.size()
                && written.stream()
                        .allMatch(key -> keys.contains(key) || input.value(key).hasInput())
                && calls.stream()
                        .flatMap(AggregateSteps::columnsOf)
                        .map(input::value)
                        .noneMatch(readsWindow)
                && input.conditions().stream().noneMatch(readsWindow)
                // A row that a filter drops has still held its session open.
                && (!sessions || input.conditions().isEmpty());
        if (!fuses) {
            return Optional.empty();
        }

        List<Term> values =
                new ArrayList<>(Lists.transform(input.values(), value -> readsWindow.test(value) ? Terms.NULL : value));
        values.add(window.column(windowing.getTime()));
        windowing.getSessionKeysList().forEach(key -> values.add(window.column(key)));
        Relation beneath = draft.project(draft.filter(window.inputs.getFirst(), input.conditions()), values);
        Set<Term> sessionKeys = Set.copyOf(beneath.values().subList(input.width() + 1, beneath.width()));
        if (sessions && !sessionKeys.equals(keys.stream().map(beneath::value).collect(Collectors.toSet()))) {
            return Optional.empty();
        }

        AggregateNode.Builder node = AggregateNode.newBuilder()
                .addAllKeys(keys)
                .addAllCalls(calls)
                .setWindowing(windowing.toBuilder()
                        .setTime(input.width())
                        .clearSessionKeys()
                        .addAllSessionKeys(sessions ? keys : List.of()));
        Facts facts = keysOf(beneath, keys)
                .plus(List.of(Term.Type.TIMESTAMP, Term.Type.TIMESTAMP))
                .plus(typesOf(calls))
                .withTimes(TimeRole.ofWindow(keys.size(), windowing))
                .withKeys(List.of(
                        firstColumns(keys.size() + 1), Sets.union(firstColumns(keys.size()), Set.of(keys.size() + 1))));
        IntStream keyColumns = written.stream()
                .mapToInt(key -> keys.contains(key)
                        ? keys.indexOf(key)
                        : keys.size() + input.value(key).getInput().getIndex() - start);
        return Optional.of(draft.add(PlanNode.newBuilder().setAggregate(node), List.of(beneath), facts)
                .select(IntStream.concat(keyColumns, IntStream.range(keys.size() + 2, facts.width()))));
    }

    private static Facts keysOf(Relation input, List<Integer> keys) {
        return new Relation(
                        input.step(),
                        input.conditions(),
                        keys.stream().map(input::value).toList())
                .facts();
    }

    private static Stream<Integer> columnsOf(AggregateCall call) {
        return Stream.concat(
                call.getArgumentsList().stream(), call.hasFilter() ? Stream.of(call.getFilter()) : Stream.empty());
    }

    private static List<Term.Type> typesOf(List<AggregateCall> calls) {
        return calls.stream().map(AggregateCall::getType).toList();
    }

    private static Set<Integer> firstColumns(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toSet());
    }
}
