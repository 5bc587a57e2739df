package io.cellbus.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries as people write them, the names in them, and queries at and past the limits. */
class QueryTextTest {
    @Test
    void readsTheTextOfAnyEditorAlike() {
        assertThat(List.of(
                        "\uFEFFSELECT a\r\nFROM t\r\nWHERE b > 1;\r\n",
                        "select `a` from `T` where \"B\" > 1 ; -- done",
                        "SELECT STREAM t.a /* one */ FROM t WHERE t.b > 1"))
                .map(Catalog::plan)
                .containsOnly(Catalog.plan("SELECT a FROM t WHERE b > 1"));
    }

    @Test
    void tellsExplainFromAQuery() {
        assertThat(List.of("EXPLAIN SELECT 1", "explain plan for SELECT 1", "SELECT 1"))
                .map(sql -> QueryPlanner.plan(sql, Catalog::find, true).explain())
                .containsExactly(true, true, false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT A, t.B, a, a + 1, ABS(b) FROM t                                         | A B a column_4 abs_b
            SELECT * FROM t JOIN t u USING (b)                                             | b a a_2
            SELECT COUNT(*), SUM(a) sum, COUNT(*) AS count_2, COUNT(*) FROM t              | count sum count_2 count_3
            SELECT o.a.b, items[1].sku, headers['x'], _key FROM "eu.new-orders" o          | a.b sku x _key
            SELECT i.* FROM `eu.new-orders`, UNNEST(items) WITH ORDINALITY i               | sku qty ordinality
            SELECT value, user, order, end, uuid FROM words WHERE value * year > end       | value user order end uuid
            SELECT FLOOR(time TO HOUR) AS hour, SUM(value) AS value FROM words GROUP BY 1  | hour value
            SELECT EXTRACT(YEAR FROM time) AS month, DAY(time) FROM words ORDER BY order   | month day_time
            SELECT JSON_OBJECT(KEY user VALUE value) AS date FROM words AS group           | date
            """)
    void namesTheResult(String sql, String names) {
        assertThat(String.join(" ", Catalog.plan(sql).getNamesList())).isEqualTo(names);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT c FROM t                                       | 8: Unknown column c. The columns are a, b.
            SELECT a FROM t, t u                                  | 8: More than one column is named a.
            SELECT 1 FROM t, t                                    | 18: FROM names t twice.
            SELECT b FROM t GROUP BY a                            | 8: The column b must be in GROUP BY
            SELECT items[1].size FROM "eu.new-orders"             | 8: Unknown field size. The fields are sku, qty.
            SELECT * FROM eu.new-orders                           | 21: Syntax error at "-". A name with a hyphen
            SELECT a hour FROM t                                  | 10: Syntax error at "hour". If the keyword HOUR
            SELECT 1; SELECT 2                                    | 11: Only one statement
            WITH unused AS (SELECT c FROM t) SELECT 1             | 24: Unknown column c.
            SELECT a FROM t WHERE SUM(a) > 1                      | 23: An aggregate is not allowed in WHERE.
            SELECT SUM(user) FROM words                           | 8: SUM takes a number, but this is TEXT.
            SELECT a FROM t UNION SELECT user FROM words          | 1: Column 1 of UNION mixes INTEGER and TEXT.
            SELECT a FROM t GROUP BY GROUPING SETS ((a), ())      | 26: GROUPING SETS is not supported.
            SELECT 1 FROM t JOIN t FOR SYSTEM_TIME AS OF 1 u ON a | 22: FOR SYSTEM_TIME AS OF is not supported.
            SELECT 1 FROM words GROUP BY TUMBLE(time, 1)          | 30: TUMBLE is not supported here. Write FROM TABLE(
            SELECT CURRENT_TIMESTAMP                              | 8: CURRENT_TIMESTAMP is not allowed
            SELECT java.lang.Math.abs(1)                          | 8: Unknown function JAVA.LANG.MATH.ABS.
            SELECT * FROM TABLE(read_csv('a.csv'))                | 21: READ_CSV is not supported.
            CREATE FUNCTION f AS 'a.B'                            | 1: CREATE is not supported.
            selec 1                                               | 1: A query starts with SELECT, WITH or VALUES.
            SELECT a FROM t EMIT CHANGES                          | 17: EMIT CHANGES is not supported. Leave it out
            SELECT DISTINCT ON (a) b FROM t                       | 8: DISTINCT ON is not supported. Use QUALIFY
            SELECT * EXCEPT (a) FROM t                            | 8: * EXCEPT is not supported.
            SELECT FROM_UNIXTIME(a) FROM t                        | 8: FROM_UNIXTIME is not supported. Use TIMESTAMP_
            SELECT LAST_VALUE(a) FROM t                           | 8: LAST_VALUE needs OVER (...). For a group, use
            SELECT window_time FROM t                             | 8: Unknown column window_time.
            """)
    void refusesWithThePlaceAndTheCause(String sql, String cause) {
        assertRefused(sql, "Line 1, column " + cause);
    }

    @Test
    void refusesWhatGrowsPastALimit() {
        assertRefused(chain(40, "SELECT a FROM v%1$d UNION ALL SELECT a FROM v%1$d"), "more than 400 SELECTs");
        assertRefused(
                chain(30, "SELECT (SELECT COUNT(*) FROM t WHERE t.a < x.a) AS a FROM v%d x"), "more than 3000 steps");
        assertRefused("SELECT 1 FROM " + joined(100, "t t%d", ", "), "more than 64 joins");
        assertRefused(
                "SELECT " + "CASE (SELECT ".repeat(25) + "1" + ") WHEN 1 THEN 1 WHEN 2 THEN 2 END".repeat(25), "64");
        assertRefused(
                "WITH v AS (SELECT '" + "x".repeat(200_000) + "') " + joined(30, "SELECT %d FROM v", " UNION "),
                "too many columns and values");
        assertRefused("SELECT * FROM (".repeat(1000), "more than 400 SELECTs");
    }

    @Test
    void plansWhatIsWithinTheLimitsOnASmallStack() throws InterruptedException, ExecutionException {
        List<String> queries = List.of(
                chain(100, "SELECT a + a + a AS a FROM v%d WHERE a > 1"),
                "SELECT * FROM (".repeat(78) + "SELECT a FROM t" + ") WHERE a > 1".repeat(78),
                "SELECT t.a FROM t " + joined(64, "JOIN t t%1$d ON t.a = t%1$d.b", " "),
                "SELECT " + joined(60, "(SELECT COUNT(*) FROM t x WHERE x.a < t.a + %d)", " + ") + " AS a FROM t");
        FutureTask<List<String>> task = new FutureTask<>(
                () -> queries.stream().map(sql -> Catalog.plan(sql).getNames(0)).toList());

        Thread.ofPlatform().stackSize(512 * Limits.KIB).start(task);

        assertThat(task.get()).containsOnly("a");
    }

    /** A failure inside the planner is attached to its refusal. */
    @Property(tries = 1000, seed = "5")
    void aDamagedQueryIsPlannedOrRefusedByName(@ForAll("damaged") String sql) {
        Throwable failure = catchThrowable(() -> Catalog.plan(sql));

        if (failure != null) {
            assertThat(failure).hasMessageStartingWith("Line ").hasNoSuppressedExceptions();
        }
    }

    @Provide
    Arbitrary<String> damaged() {
        List<List<String>> queries = Stream.of(
                        "SELECT DISTINCT a , COUNT ( * ) FILTER ( WHERE b > 1 ) FROM t GROUP BY a HAVING SUM ( b ) IN"
                                + " ( SELECT value FROM words WHERE year = a ) ORDER BY 1 DESC LIMIT 2",
                        "SELECT * FROM TABLE ( HOP ( TABLE words , DESCRIPTOR ( time ) , INTERVAL '1' HOUR , INTERVAL"
                                + " '1' DAY ) ) w LEFT JOIN t ON a = year AND user IS NOT NULL",
                        "WITH v ( x ) AS ( VALUES ( 1 ) , ( NULL ) ) SELECT LAG ( x , 1 , 0 ) OVER ( PARTITION BY x"
                                + " ORDER BY x ROWS 1 PRECEDING ) FROM v UNION ALL SELECT CAST ( a AS INT ) FROM t",
                        "SELECT i . sku , items [ 1 ] FROM `eu.new-orders` CROSS JOIN UNNEST ( items ) AS i WHERE NOT"
                                + " EXISTS ( SELECT 1 FROM t JOIN t u USING ( a ) WHERE t . b = qty )")
                .map(Splitter.on(' ')::splitToList)
                .toList();
        List<String> words = queries.stream().flatMap(List::stream).toList();
        return Arbitraries.randomValue(random -> {
            List<String> query = new ArrayList<>(queries.get(random.nextInt(queries.size())));
            for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
                int at = random.nextInt(query.size());
                query.subList(at, Math.min(at + random.nextInt(3), query.size()))
                        .clear();
                int from = random.nextInt(words.size());
                query.addAll(at, words.subList(from, Math.min(from + random.nextInt(3), words.size())));
            }
            return String.join(" ", query);
        });
    }

    /** WITH queries, each of which reads the one before. */
    private static String chain(int count, String format) {
        return IntStream.range(0, count)
                .mapToObj(i -> "v" + (i + 1) + " AS (" + format.formatted(i) + ")")
                .collect(Collectors.joining(", ", "WITH v0 AS (SELECT a FROM t), ", " SELECT * FROM v" + count));
    }

    private static String joined(int count, String format, String separator) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining(separator));
    }

    private static void assertRefused(String sql, String cause) {
        assertThatThrownBy(() -> Catalog.plan(sql))
                .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                .hasMessageContaining(cause);
    }
}
