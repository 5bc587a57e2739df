package io.cellbus.sql.physical;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.JoinNode.Kind;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses among lookup, window, interval and unbounded joins. */
record JoinSteps(Draft draft) {
    private static final Term ANY_TIME = Terms.literal(Term.Type.TIMESTAMP, "1970-01-01T00:00:00Z");

    static boolean givesRight(Kind kind) {
        return kind != Kind.SEMI && kind != Kind.ANTI;
    }

    /** The condition reads the left values and then the right. */
    Relation join(Relation left, Relation right, Kind kind, Term condition) {
        if (kind == Kind.INNER && looksUp(right, left)) {
            IntUnaryOperator swap = column -> column < left.width() ? column + right.width() : column - left.width();
            Relation swapped = join(right, left, kind, Terms.renumber(condition, swap));
            return new Relation(
                    swapped.step(),
                    swapped.conditions(),
                    IntStream.range(0, swapped.width())
                            .map(swap)
                            .mapToObj(swapped::value)
                            .toList());
        }
        return join(draft.settled(left), draft.settled(right), kind, Terms.requirements(condition));
    }

    private boolean looksUp(Relation rows, Relation table) {
        return !draft.bounded
                && !rows.updating()
                && rows.step().facts.origins().equals(Set.of(Facts.Origin.STREAM))
                && !table.step().facts.origins().contains(Facts.Origin.STREAM);
    }

    private Relation join(Relation leftRows, Relation rightRows, Kind kind, List<Term> conditions) {
        Optional<JoinBounds> bounds = JoinBounds.of(conditions, leftRows, rightRows);
        List<JoinKey> keys = new ArrayList<>();
        List<Term> rest = new ArrayList<>();
        for (Term condition : conditions) {
            if (bounds.isEmpty() || !bounds.get().implied().contains(condition)) {
                Optional<JoinKey> key = JoinKey.of(condition, leftRows, rightRows);
                key.ifPresent(keys::add);
                if (key.isEmpty() || !key.get().exact()) {
                    rest.add(condition);
                }
            }
        }
        Term leftTime = bounds.map(known -> timeOf(known.left(), known)).orElse(ANY_TIME);
        Term rightTime = bounds.map(known -> timeOf(known.right(), known)).orElse(ANY_TIME);
        Relation left =
                leftRows.withClocks().plus(Lists.transform(keys, JoinKey::left)).plus(List.of(leftTime));
        Relation right = rightRows
                .withClocks()
                .plus(Lists.transform(keys, JoinKey::right))
                .plus(List.of(rightTime));

        JoinNode.Builder node = JoinNode.newBuilder().setKind(kind);
        keys.forEach(key -> node.addKeysBuilder()
                .setLeft(left.indexOf(key.left()))
                .setRight(left.width() + right.indexOf(key.right()))
                .setNullsMatch(key.nullsMatch()));
        if (!rest.isEmpty()) {
            int hidden = left.width() - leftRows.width();
            node.setCondition(ExpressionTrees.of(
                    Terms.renumber(Terms.and(rest), column -> column < leftRows.width() ? column : column + hidden)));
        }
        JoinNode.Interval.Builder interval = JoinNode.Interval.newBuilder()
                .setLeftTime(left.indexOf(leftTime))
                .setRightTime(left.width() + right.indexOf(rightTime));
        if (bounds.isPresent()) {
            JoinBounds known = bounds.get();
            // A window's time is a microsecond before its clock.
            int shift = (known.left().isWindow() ? 1 : 0) - (known.right().isWindow() ? 1 : 0);
            node.setInterval(interval.setLower(known.lower() + shift)
                    .setUpper(known.upper() + shift)
                    .setWindows(known.joinsWindows()));
        } else if (draft.bounded && retractsUnmatched(kind)) {
            // As one window that closes at the end, it gives no row that a later match would retract.
            node.setInterval(interval.setWindows(true));
        } else if (kind != Kind.FULL && looksUp(left, right)) {
            node.setLookup(true);
        }

        Step step = draft.add(
                PlanNode.newBuilder().setJoin(node),
                List.of(left, right),
                facts(node, left, right, bounds.orElse(null)));
        return step.select(IntStream.concat(
                IntStream.range(0, leftRows.width()),
                IntStream.range(left.width(), left.width() + (givesRight(kind) ? rightRows.width() : 0))));
    }

    private static Term timeOf(TimeRole role, JoinBounds bounds) {
        return bounds.joinsWindows() ? Terms.input(role.clock(), Term.Type.TIMESTAMP) : role.instant();
    }

    private static boolean retractsUnmatched(Kind kind) {
        return kind != Kind.INNER && kind != Kind.SEMI;
    }

    private static Facts facts(
            JoinNode.Builder node, Relation leftInput, Relation rightInput, @Nullable JoinBounds bounds) {
        Facts left = leftInput.facts();
        Facts right = rightInput.facts();
        Kind kind = node.getKind();
        List<Term.Type> types = givesRight(kind) ? left.plus(right.types()).types() : left.types();
        if (node.getLookup()) {
            // A row may meet the table at any time, but only once.
            return new Facts(types, left.times(), keys(node, left, right), false, left.origins());
        }
        // A side that may be filled with NULLs has no time.
        Map<Integer, TimeRole> times = new HashMap<>();
        if (bounds != null && kind != Kind.FULL) {
            times.putAll(left.keepingClock(clockIn(leftInput, bounds.left())).times());
        }
        if (bounds != null && kind == Kind.INNER) {
            right.keepingClock(clockIn(rightInput, bounds.right()))
                    .times()
                    .forEach((column, role) ->
                            times.put(left.width() + column, role.withClock(left.width() + role.clock())));
        }
        boolean updating = !node.hasInterval() && (left.updating() || right.updating() || retractsUnmatched(kind));
        return new Facts(
                types,
                times,
                keys(node, left, right),
                updating,
                Set.copyOf(Sets.union(left.origins(), right.origins())));
    }

    private static int clockIn(Relation input, TimeRole role) {
        return input.indexOf(input.step().column(role.clock()));
    }

    private static List<Set<Integer>> keys(JoinNode.Builder node, Facts left, Facts right) {
        if (!givesRight(node.getKind())) {
            return left.keys();
        }
        List<Set<Integer>> keys = new ArrayList<>();
        if (node.getKind() == Kind.FULL) {
            return keys;
        }
        List<Set<Integer>> rightKeys = right.keys().stream()
                .map(key -> key.stream().map(column -> left.width() + column).collect(Collectors.toSet()))
                .toList();
        if (right.withKeys(rightKeys).isUnique(Lists.transform(node.getKeysList(), JoinNode.Key::getRight))) {
            keys.addAll(left.keys());
        }
        if (node.getKind() == Kind.INNER && left.isUnique(Lists.transform(node.getKeysList(), JoinNode.Key::getLeft))) {
            keys.addAll(rightKeys);
        }
        left.keys().forEach(one -> rightKeys.forEach(other -> keys.add(Set.copyOf(Sets.union(one, other)))));
        return keys;
    }
}
