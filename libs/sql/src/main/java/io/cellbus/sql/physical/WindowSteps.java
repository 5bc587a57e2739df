package io.cellbus.sql.physical;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.WindowNode;
import io.cellbus.api.stored.Windowing;
import io.cellbus.sql.syntax.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.calcite.sql.parser.SqlParserPos;

/** TUMBLE, HOP and SESSION. */
record WindowSteps(Draft draft, Sources sources) {
    Relation window(Relation rows, Windowing windowing, SqlParserPos place) {
        String name = windowing.getKind().name();
        Relation settled = draft.settled(rows);
        if (settled.updating()) {
            throw Refusal.at(place, Hints.updatingInput(name));
        }
        Term written = settled.resolve(Terms.cast(
                Terms.input(windowing.getTime(), Terms.typeOf(settled.value(windowing.getTime()))),
                Term.Type.TIMESTAMP));
        Term time = draft.bounded
                ? written
                : eventTime(settled.step(), written, windowing)
                        .orElseThrow(() -> Refusal.at(place, whyNot(name, settled.step(), written)));
        Relation input = settled.withClocks().plus(List.of(time));

        Facts facts = input.facts();
        Map<Integer, TimeRole> times = new HashMap<>(TimeRole.ofWindow(input.width(), windowing));
        if (windowing.getKind() != Windowing.Kind.SESSION) {
            times.putAll(facts.times());
        }
        WindowNode.Builder node =
                WindowNode.newBuilder().setWindowing(windowing.toBuilder().setTime(input.indexOf(time)));
        Facts windowed = facts.plus(List.of(Term.Type.TIMESTAMP, Term.Type.TIMESTAMP))
                .withTimes(times)
                .withKeys(windowing.getKind() == Windowing.Kind.HOP ? List.of() : facts.keys());
        return draft.add(PlanNode.newBuilder().setWindow(node), List.of(input), windowed)
                .columnsAround(rows.width(), input.width());
    }

    /** A time that the watermark governs, and that falls in the same windows as the written one. */
    private static Optional<Term> eventTime(Step step, Term written, Windowing outer) {
        TimeSum sum = TimeSum.of(written, column -> Optional.of(TimeSum.column(column)))
                .orElse(null);
        TimeRole role = TimeSum.shiftedColumn(written)
                .flatMap(column -> step.roleOf(step.column(column)))
                .orElse(null);
        if (sum == null || role == null) {
            return Optional.empty();
        }
        long lead = role.lead() - sum.micros();
        if (role.kind() != TimeRole.Kind.WINDOW_START && (lead == 0 || (role.isWindow() && lead == 1))) {
            return Optional.of(written);
        }
        boolean inside = role.kind() == TimeRole.Kind.WINDOW_START
                ? sum.micros() == 0
                : role.isWindow() && lead > 0 && lead <= role.window().getSize() - role.slack();
        return inside && nests(role.window(), outer) ? Optional.of(role.instant()) : Optional.empty();
    }

    /** Whether no outer window starts or ends within an inner one. */
    private static boolean nests(Windowing inner, Windowing outer) {
        return inner.getKind() == Windowing.Kind.TUMBLE
                && outer.getKind() != Windowing.Kind.SESSION
                && inner.getZone().equals(outer.getZone())
                && LongStream.of(outer.getSize(), outer.getSlide(), outer.getOffset() - inner.getOffset())
                        .allMatch(length -> length % inner.getSize() == 0);
    }

    private String whyNot(String name, Step step, Term written) {
        return step.roleOf(written).isPresent()
                ? name
                        + " can go by window_start only if each of those windows lies within one of its own. Use window_end."
                : name + " needs an event time in its DESCRIPTOR, to know when a window is complete."
                        + Hints.eventTimes(sources);
    }
}
