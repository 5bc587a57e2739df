package io.cellbus.sql.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.stored.Plan;
import io.cellbus.engine.flow.Driver;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Whichever operators are chosen, a query gives the rows of a plan that knows nothing about time. */
class ChosenOperatorsTest {
    /** Berlin's clocks go forward some hours later. */
    private static final Instant START = Instant.parse("2024-03-30T18:00:00Z");

    private static final List<String> WINDOWS = List.of(
            "TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '2' HOUR)",
            "TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '4' HOUR, 'Europe/Berlin')",
            "HOP(TABLE %s, DESCRIPTOR(ts), INTERVAL '2' HOUR, INTERVAL '3' HOUR)",
            "SESSION(TABLE %s, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '2' HOUR)");

    /** Its times are named t, window_start and window_end, and each keeps what role it can. */
    @Provide
    Arbitrary<String> timed() {
        return Combinators.combine(
                        Arbitraries.of("a", "b"),
                        Arbitraries.of(WINDOWS),
                        Arbitraries.of(
                                "(SELECT k, v, ts AS t, ts AS window_start, ts AS window_end FROM %1$s)",
                                "(SELECT k, v, ts AS t, window_start, window_end FROM TABLE(%2$s))",
                                "(SELECT k, SUM(v) AS v, window_end AS t, window_start, window_end FROM TABLE(%2$s) GROUP BY k, window_start, window_end)"))
                .as((stream, window, form) -> form.formatted(stream, window.formatted(stream)));
    }

    @Provide
    Arbitrary<String> bounds() {
        Arbitrary<String> time = Arbitraries.of("t", "window_start", "window_end");
        Arbitrary<String> shift =
                Arbitraries.of("", "", " + INTERVAL '1' HOUR", " - INTERVAL '3' HOUR", " + INTERVAL '4' HOUR");
        Arbitrary<String> between = Combinators.combine(
                        time,
                        time,
                        time,
                        shift,
                        shift,
                        Arbitraries.of(">", ">="),
                        Arbitraries.of(">", ">="),
                        Arbitraries.of("%1$s", "%2$s"))
                .as((middle, low, high, lowShift, highShift, above, below, side) -> {
                    String other = side.equals("%1$s") ? "r." : "l.";
                    String value = side.formatted("l.", "r.") + middle;
                    return String.join(
                            " ", value, above, other + low + lowShift, "AND", other + high + highShift, below, value);
                });
        Arbitrary<String> wholeDays = Combinators.combine(time, time)
                .as("TIMESTAMPDIFF(DAY, l.%s - INTERVAL '45' HOUR, r.%s) = 1"::formatted);
        return Arbitraries.oneOf(between, between, wholeDays, time.map(column -> "l." + column + " = r." + column));
    }

    @Property(tries = 100, seed = "2", edgeCases = EdgeCasesMode.NONE)
    void joinsAndWhatFollowsThem(
            @ForAll("timed") String left,
            @ForAll("timed") String right,
            @ForAll("bounds") String bounds,
            @ForAll long seed) {
        Random random = new Random(seed);
        Workspace workspace = new Workspace(List.of(stream("a", random), stream("b", random)));
        String kind = List.of("INNER", "INNER", "LEFT", "RIGHT", "FULL").get(random.nextInt(5));
        String group = List.of("l.t, r.t, l.v, r.v", "l.window_start", "r.window_end", "l.window_end, r.k")
                .get(random.nextInt(4));
        String query = "SELECT COUNT(*) AS n, SUM(l.v) AS l, SUM(r.v) AS r FROM " + left + " l " + kind + " JOIN "
                + right + " r ON %s GROUP BY " + group;
        String condition = "l.k = r.k AND " + bounds;
        List<String> expected = workspace
                .runWhole(workspace.plan(query.formatted("COALESCE(" + condition + ", FALSE)"), true))
                .take();

        String sql = query.formatted(condition);
        Plan continuous = workspace.plan(sql, false);
        Driver interrupted = workspace.runInterrupted(continuous);

        assertThat(workspace.runWhole(workspace.plan(sql, true)).take())
                .as(sql)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(interrupted.rejections()).as(sql).isEmpty();
        assertThat(Workspace.compacted(continuous, interrupted)).as(sql).containsExactlyInAnyOrderElementsOf(expected);
    }

    /** Whole hours, so that rows lie on every bound, and out of order by up to the lateness. */
    private static CaseFile.Input stream(String name, Random random) {
        List<CaseFile.Sent> messages = IntStream.range(0, 12)
                .mapToObj(row -> "{\"k\": %d, \"v\": %d, \"ts\": \"%s\"}"
                        .formatted(random.nextInt(2), 1 << row, START.plus(Duration.ofHours(row + random.nextInt(3)))))
                .map(json -> new CaseFile.Sent(Map.of(), json))
                .toList();
        List<CaseFile.Column> columns = List.of(
                new CaseFile.Column("k", "BIGINT", ""),
                new CaseFile.Column("v", "BIGINT", ""),
                new CaseFile.Column("ts", "TIMESTAMP", ""));
        return new CaseFile.Input(name, columns, Map.of("eventTime", "ts", "lateness", "1h"), messages);
    }
}
