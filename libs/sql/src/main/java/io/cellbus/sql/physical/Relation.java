package io.cellbus.sql.physical;

import io.cellbus.api.stored.Term;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A step's rows, filtered and then projected. The conditions and the values read the step's columns. */
record Relation(Step step, List<Term> conditions, List<Term> values) {
    int width() {
        return values.size();
    }

    Term value(int column) {
        return values.get(column);
    }

    boolean updating() {
        return step.facts.updating();
    }

    /** Turns a term over its values into one over the step's columns. */
    Term resolve(Term term) {
        return Terms.rewrite(
                term, part -> part.hasInput() ? value(part.getInput().getIndex()) : simplify(part));
    }

    private Term simplify(Term term) {
        if (term.getArgumentsCount() != 1) {
            return term;
        }
        Term argument = term.getArguments(0);
        if (term.hasPath() && argument.hasPath()) {
            return argument.toBuilder().mergePath(term.getPath()).build();
        }
        if (!term.hasCast() || term.getCast().getPrecision() != 0 || !argument.hasInput()) {
            return term;
        }
        if (term.getCast().getType() == argument.getInput().getType()) {
            return argument;
        }
        return step.roleOf(argument)
                .filter(_ -> term.getCast().getType() == Term.Type.TIMESTAMP)
                .map(role -> step.column(role.clock()))
                .orElse(term);
    }

    /** Appends those that it lacks. They cost nothing unless a later step reads them. */
    Relation plus(List<Term> more) {
        Set<Term> added = new LinkedHashSet<>(more);
        values.forEach(added::remove);
        return new Relation(
                step, conditions, Stream.concat(values.stream(), added.stream()).toList());
    }

    /** Appends the clocks of its times, so that they keep their roles in the next step. */
    Relation withClocks() {
        return plus(values.stream()
                .flatMap(value -> step.roleOf(value).stream())
                .map(role -> step.column(role.clock()))
                .toList());
    }

    int indexOf(Term value) {
        return values.indexOf(value);
    }

    Facts facts() {
        Map<Integer, Integer> places = new HashMap<>();
        for (int column = 0; column < width(); column++) {
            if (value(column).hasInput()) {
                places.putIfAbsent(value(column).getInput().getIndex(), column);
            }
        }
        Map<Integer, TimeRole> times = new HashMap<>();
        for (int column = 0; column < width(); column++) {
            TimeRole role = step.roleOf(value(column)).orElse(null);
            Integer clock = role == null ? null : places.get(role.clock());
            if (role != null && clock != null) {
                times.put(column, role.withClock(clock));
            }
        }
        List<Set<Integer>> keys = step.facts.keys().stream()
                .filter(places.keySet()::containsAll)
                .map(key -> key.stream().map(places::get).collect(Collectors.toSet()))
                .toList();
        return new Facts(values.stream().map(Terms::typeOf).toList(), times, keys, updating(), step.facts.origins());
    }
}
