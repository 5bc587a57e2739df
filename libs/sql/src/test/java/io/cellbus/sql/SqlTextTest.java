package io.cellbus.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.sql.syntax.SqlLimits;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL as people save it, and SQL at and past the limits. */
class SqlTextTest {
    private static final Message MESSAGE =
            Message.json("{\"a\": 7}").withKey("k7").withHeader("h", "v");

    @Test
    void readsTheTextOfAnyEditorAlike() {
        Expression clean = SqlConditions.compile("payload.a > 1 AND key = 'k'");

        assertThat(List.of(
                        "\uFEFFpayload.a > 1\r\nAND key = 'k'\r\n",
                        "payload.a\u00A0>\t1 -- it's large\rand KEY = 'k' -- the end",
                        "/* two\nlines */ PAYLOAD.a > 1 /*+ no hint */ AND key = 'k'"))
                .map(SqlConditions::compile)
                .containsOnly(clean);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void countsLinesAndCharacters(String newline) {
        assertRefused(
                "\uFEFFkey = 'a'" + newline + "OR key = '😀' OR nope = 1", "Line 2, column 17: Unknown name nope.");
    }

    @Test
    void namesCharactersThatCannotBeSeen() {
        assertRefused("key =\u200B 'a'", "column 6: Syntax error at the invisible character U+200B.");
        assertRefused("key = '\uD83D'", "column 8: This is half of a surrogate pair");
        assertRefused(" -- nothing\n", "The SQL is empty.");
    }

    @Test
    void listsTheFieldsThatItReads() {
        Expression tree = SqlConditions.compile(
                "payload.a[1].\"b c\" = headers['it''s'] OR payload['X'] = key OR key = subject OR CAST(payload AS TEXT) = ''");

        assertThat(FieldsRead.by(tree))
                .containsExactly(
                        "payload.a[1].\"b c\"", "headers['it''s']", "payload['X']", "key", "subject", "payload");
    }

    @Test
    void compilesAValueOfAnyType() {
        assertThat(ExpressionTrees.typeOf(
                        SqlConditions.compileValue("payload.a * 2").getRoot()))
                .isEqualTo(Term.Type.DECIMAL);
    }

    @Test
    void takesLongListsAndChains() {
        assertThat(List.of(
                        "key IN (" + joined(19_000, "'k%d'", ", ") + ")",
                        "-payload.a IN (" + joined(5000, "-%d", ", ") + ")",
                        joined(600, "payload.a = %d", " OR "),
                        joined(600, "headers['h'] <> '%d'", " AND "),
                        joined(100, "key LIKE 'k%d'", " OR "),
                        joined(400, "payload.a BETWEEN %1$d AND %1$d", " OR "),
                        "CASE key " + joined(500, "WHEN 'k%1$d' THEN %1$d", " ") + " END = 7"))
                .map(sql -> Verdicts.of(sql, MESSAGE))
                .containsOnly("TRUE");
    }

    @Test
    void repeatsNoOperand() {
        for (String[] around : List.of(
                new String[] {"COALESCE(", ", false)"},
                new String[] {"NULLIF(", ", false)"},
                new String[] {"(", " BETWEEN true AND true)"},
                new String[] {"(", " IN (true, true))"},
                new String[] {"(", " IS DISTINCT FROM false)"})) {
            String sql = around[0].repeat(70) + "(payload.a = 7)" + around[1].repeat(70);

            assertThat(SqlConditions.compile(sql).getSerializedSize()).isLessThan(3 * sql.length());
            assertThat(Verdicts.of(sql, MESSAGE)).isEqualTo("TRUE");
        }
    }

    @Test
    void refusesWhatIsPastALimit() {
        assertRefused("key = '" + "x".repeat(SqlLimits.CHARACTERS) + "'", "the limit is 262144");
        assertRefused("(".repeat(50_000) + "true" + ")".repeat(50_000), "column 81: Brackets and CASE nest");
        assertRefused("NOT ".repeat(100) + "true", "nest more than 80 deep");
        assertRefused("payload" + ".a".repeat(100), "nest more than 80 deep");
        assertRefused("key" + " LIKE 'a'".repeat(5000), "More than 400 operators follow");
        assertRefused(joined(5000, "key = '%d'", " OR "), "more than 2000 operators");
        assertRefused("key IN (" + "'',".repeat(30_000) + "'')", "more than 20000 values");
        assertRefused("payload.a = " + "9".repeat(200_000), "400 digits");
        assertRefused("CASE ".repeat(30) + "key" + " WHEN 'a' THEN 'b' WHEN 'b' THEN 'a' END".repeat(30), "too large");
        assertRefused(joined(300, "payload.a%d = 1", " OR "), "256");
    }

    @Test
    void needsLittleStackWithinTheLimits() throws InterruptedException, ExecutionException {
        String deepest =
                "true AND (".repeat(39) + "(".repeat(40) + "payload.a = 7" + ")".repeat(40) + ") AND true".repeat(39);
        FutureTask<String> task = new FutureTask<>(() -> {
            assertRefused("key" + " LIKE 'a'".repeat(SqlLimits.OPERATORS_IN_A_ROW - 1), "nest more than 80 deep");
            return Verdicts.of(deepest + " AND " + joined(800, "true", " AND "), MESSAGE);
        });

        Thread.ofPlatform().stackSize(512 * Limits.KIB).start(task);

        assertThat(task.get()).isEqualTo("TRUE");
    }

    private static String joined(int count, String format, String separator) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining(separator));
    }

    private static void assertRefused(String sql, String cause) {
        assertThatThrownBy(() -> SqlConditions.compile(sql))
                .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                .hasMessageContaining(cause);
    }
}
