package io.cellbus.sql.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cellbus.api.Message;
import io.cellbus.engine.flow.Driver;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.expr.vector.ExpressionLimits;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a continuous query does as time passes, which a case file cannot say. */
class ScenariosTest {
    private static final long SECOND = 1_000_000;
    private static final String COUNTS =
            "SELECT COUNT(*) AS n FROM TABLE(TUMBLE(TABLE hits, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start";

    private final Workspace workspace = Workspace.of("""
            !stream hits (id BIGINT, ts TIMESTAMP) eventTime=ts lateness=1s

            !stream buys (id BIGINT, ts TIMESTAMP) eventTime=ts lateness=1s
            """);

    private Driver start(String sql) {
        return new Driver(workspace.plan(sql, false));
    }

    private static String[] at(int... seconds) {
        return IntStream.of(seconds)
                .mapToObj(second -> "{\"id\": 1, \"ts\": " + second * 1000L + "}")
                .toArray(String[]::new);
    }

    private static List<Message> messagesAt(int... seconds) {
        return Stream.of(at(seconds)).map(Message::json).toList();
    }

    @Test
    void aWindowClosesWhenItsStreamFallsIdle() {
        Driver query = start(COUNTS).send("hits", at(1, 2, 3, 4));
        assertThat(query.take()).isEmpty();

        assertThat(query.idle(60 * SECOND).take()).containsExactly("{\"n\":4}");
    }

    @Test
    void aPartitionWithUnreadRowsHoldsItsWindowsOpen() {
        Driver query = start(COUNTS).partitions("hits", 2).send("hits", at(1, 100));
        query.flow().setIdle(0, 0, true);
        query.flow().advanceClock(1000 * SECOND);
        assertThat(query.take()).isEmpty();

        query.send("hits", 1, 100_000, messagesAt(2, 3, 100));

        assertThat(query.take()).containsExactly("{\"n\":3}");
        assertThat(query.rejections()).isEmpty();
    }

    @Test
    void aRowDatedTomorrowMakesNoOtherLate() {
        Driver query = start(COUNTS).send("hits", 0, 10_000, messagesAt(86_400, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9));

        assertThat(query.idle(60 * SECOND).take()).containsExactly("{\"n\":10}");
        assertThat(query.rejections())
                .extracting(Rejection::kind, Rejection::offset)
                .containsExactly(tuple(Rejection.Kind.AHEAD, 0L));
    }

    @Test
    void aRowThatWouldJoinAClosedSessionIsLate() {
        Driver query = start(
                        "SELECT COUNT(*) AS n FROM TABLE(SESSION(TABLE hits, DESCRIPTOR(ts), INTERVAL '5' SECOND)) GROUP BY window_end")
                .send("hits", at(1, 2, 20, 3, 21, 40));

        assertThat(query.take()).containsExactly("{\"n\":2}", "{\"n\":2}");
        assertThat(query.rejections())
                .extracting(Rejection::kind, Rejection::offset)
                .containsExactly(tuple(Rejection.Kind.LATE, 3L));
        assertThat(query.flow().counters().late()).isOne();
    }

    @Test
    void aLeftIntervalJoinWaitsForItsMatch() {
        Driver query = start(
                        "SELECT b.id FROM hits h LEFT JOIN buys b ON h.id = b.id AND b.ts BETWEEN h.ts AND h.ts + INTERVAL '5' SECOND")
                .send("hits", at(10));
        assertThat(query.take()).isEmpty();

        assertThat(query.send("buys", at(12)).take()).containsExactly("{\"id\":1}");
        assertThat(query.idle(60 * SECOND).take()).isEmpty();
    }

    @Test
    void anIdleStreamGoesNoFurtherThanTheBusyOneThatItIsJoinedTo() {
        Driver query = start(
                        "SELECT b.id FROM hits h LEFT JOIN buys b ON h.id = b.id AND b.ts BETWEEN h.ts AND h.ts + INTERVAL '5' SECOND")
                .idle(1000 * SECOND)
                .send("hits", at(10));
        query.flow().advanceClock(1001 * SECOND);
        assertThat(query.flow().nextFlushTime()).isEqualTo(Long.MAX_VALUE);

        assertThat(query.send("buys", at(12)).take()).containsExactly("{\"id\":1}");

        query.idle(2000 * SECOND).send("hits", at(100, 200)).flow().advanceClock(2001 * SECOND);
        assertThat(query.take()).containsExactly("{\"id\":null}");
        assertThat(query.rejections()).isEmpty();
    }

    @Test
    void aDeclaredPartMustFitAsAColumnMust() {
        Workspace nested = Workspace.of("!stream s (item ROW<n BIGINT, tags ARRAY<BOOLEAN>>)");
        Driver query = new Driver(nested.plan("SELECT item.n, item.tags[1] AS tag FROM s", false))
                .send("s", "{\"item\": {\"n\": 1.5}}", "{\"item\": {\"tags\": [7]}}", "{\"item\": {\"n\": \"2\"}}");

        assertThat(query.take()).containsExactly("{\"n\":2,\"tag\":null}");
        assertThat(query.rejections())
                .extracting(Rejection::reason)
                .containsExactly(
                        "Column payload.item.n is BIGINT, but the message has the number 1.5.",
                        "Column payload.item.tags[1] is BOOLEAN, but the message has the number 7.");
    }

    @Test
    void aSumOverALeftJoinFollowsItsMatches() {
        Driver query = start("SELECT h.id, SUM(b.id) AS n FROM hits h LEFT JOIN buys b ON h.id = b.id GROUP BY h.id");

        assertThat(query.send("hits", at(1)).take()).containsExactly("1 {\"id\":1,\"n\":null}");
        assertThat(query.send("buys", at(2)).take()).containsExactly("1 {\"id\":1,\"n\":1}");
    }

    @Test
    void anUndecodableMessageIsKeptWhole() {
        String broken = "{\"ts\": \"soon\"}";

        Driver query = start(COUNTS).send("hits", at(1)).send("hits", broken).send("hits", at(2, 20));

        assertThat(query.take()).containsExactly("{\"n\":2}");
        assertThat(query.rejections()).singleElement().satisfies(rejection -> {
            assertThat(rejection.kind()).isEqualTo(Rejection.Kind.UNDECODABLE);
            assertThat(rejection.reason()).contains("Column ts", "soon");
            assertThat(rejection.message().payloadText()).isEqualTo(broken);
        });
    }

    @Test
    void aQueryThatReadsTooManyFieldsIsRefusedBeforeItRuns() {
        String fields = IntStream.rangeClosed(0, ExpressionLimits.FIELDS)
                .mapToObj(field -> "payload.f" + field)
                .collect(Collectors.joining(", "));

        assertThatThrownBy(() -> workspace.plan("SELECT " + fields + " FROM hits", false))
                .hasMessageContaining("more than 256 fields of hits");
    }

    @Test
    void aQueryThatWaitsForNoTimeSetsNothingAside() {
        Driver query = start("SELECT COUNT(*) AS n FROM hits")
                .send("hits", 0, 10_000, messagesAt(86_400, 100, 1))
                .send("hits", "{}");

        assertThat(query.rows()).containsExactly("{\"n\":4}");
    }
}
