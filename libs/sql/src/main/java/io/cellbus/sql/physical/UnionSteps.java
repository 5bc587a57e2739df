package io.cellbus.sql.physical;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.UnionNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** UNION ALL. A column keeps a role in time that it has in every input. */
record UnionSteps(Draft draft) {
    Relation union(List<Relation> branches, List<Term.Type> types) {
        List<List<Term>> values = branches.stream()
                .<List<Term>>map(
                        branch -> Lists.newArrayList(Streams.zip(branch.values().stream(), types.stream(), Terms::cast)
                                .iterator()))
                .toList();
        Map<Integer, TimeRole> times = new HashMap<>();
        for (int column = 0; column < types.size(); column++) {
            List<TimeRole> roles = new ArrayList<>();
            for (int branch = 0; branch < branches.size(); branch++) {
                branches.get(branch)
                        .step()
                        .roleOf(values.get(branch).get(column))
                        .ifPresent(roles::add);
            }
            if (roles.size() < branches.size()) {
                continue;
            }
            boolean alike =
                    roles.stream().map(role -> role.withClock(0)).distinct().count() == 1;
            if (alike || roles.stream().noneMatch(role -> role.kind() == TimeRole.Kind.WINDOW_START)) {
                int clock = addClocks(values, roles);
                TimeRole role = alike ? roles.getFirst().withClock(clock) : TimeRole.eventTime(clock);
                times.put(column, role);
                times.putIfAbsent(
                        clock, role.isWindow() ? new TimeRole(TimeRole.Kind.WINDOW_END, clock, role.window()) : role);
            }
        }
        List<Relation> inputs = Streams.zip(
                        branches.stream(),
                        values.stream(),
                        (branch, its) -> new Relation(branch.step(), branch.conditions(), its))
                .toList();
        Facts facts = new Facts(
                inputs.getFirst().facts().types(),
                times,
                List.of(),
                inputs.stream().anyMatch(Relation::updating),
                inputs.stream()
                        .flatMap(input -> input.step().facts.origins().stream())
                        .collect(Collectors.toSet()));
        return draft.add(PlanNode.newBuilder().setUnion(UnionNode.getDefaultInstance()), inputs, facts)
                .columns(types.size());
    }

    /** The column that holds each branch's clock. It is appended if there is none. */
    private static int addClocks(List<List<Term>> values, List<TimeRole> roles) {
        List<Term> clocks = roles.stream()
                .map(role -> Terms.input(role.clock(), Term.Type.TIMESTAMP))
                .toList();
        int width = values.getFirst().size();
        for (int column = 0; column < width; column++) {
            int candidate = column;
            if (Lists.transform(values, branch -> branch.get(candidate)).equals(clocks)) {
                return column;
            }
        }
        Streams.forEachPair(values.stream(), clocks.stream(), List::add);
        return width;
    }
}
