package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.InvalidProtocolBufferException;
import com.sun.management.ThreadMXBean;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.stored.Expression;
import io.cellbus.expr.vector.ExpressionLimits;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each large case here would not end, or would run out of memory, if its cost were worse than linear. */
class ExpressionLimitsTest {
    private static final int MILLION = 1_000_000;

    @Test
    void aNumberOfAMillionDigitsFailsOnlyWhereItsValueIsNeeded() {
        for (String number : List.of("9".repeat(MILLION), "1." + "0".repeat(MILLION), "1e" + "9".repeat(MILLION))) {
            String payload = "{\"n\":" + number + ",\"s\":\"" + number + "\",\"a\":1}";

            assertThat(Trials.run("GREATER($.n, 1)", payload)).isEqualTo("NULL !failed");
            assertThat(Trials.run("TO_DOUBLE($.s)", payload)).isEqualTo("NULL !failed");
            assertThat(Trials.run("CASE(IS_NULL($.n), 0, $.a)", payload)).isEqualTo("1");
        }
        assertThat(Trials.run("TO_DECIMAL($)", "\"" + "0".repeat(MILLION) + "1.5\""))
                .isEqualTo("1.5");
    }

    @Test
    void theLargestStringIsSearchedAndChanged() {
        Message message = Message.json("{\"s\":\"\\n" + "A".repeat(Limits.PAYLOAD_BYTES - 20) + "z\"}");

        assertThat(Trials.run("AND(ILIKE($.s, '%az'), LIKE(UPPER($.s), '_A%Z'))", message))
                .isEqualTo("TRUE");
        assertThat(Trials.run("REGEXP_LIKE($.s, 'AAA|warning|timeout|refused')", message))
                .isEqualTo("TRUE");
        assertThat(Trials.run("REGEXP_LIKE($.s, 'z$|z(error|warning|timeout|refused)')", message))
                .isEqualTo("TRUE");
        assertThat(Trials.run("REGEXP_LIKE($.s, 'B{900}z')", message)).isEqualTo("NULL !failed");
    }

    @Test
    void aLargeTextThatIsNotAsciiIsCopiedOnceAtMost() {
        String text = "É错😀 ".repeat(MILLION / 5);
        MessageRows rows = Trials.rows(List.of(Message.text(text)));
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        for (String source : List.of("ILIKE(PAYLOAD_TEXT, 'é%')", "REGEXP_LIKE(UPPER(PAYLOAD_TEXT), '😀 $')")) {
            Condition condition = Condition.of(Notation.expression(source));
            long before = threads.getCurrentThreadAllocatedBytes();

            assertThat(condition.select(rows, new int[] {0}, 1, new Faults())).isEqualTo(1);
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(2L * rows.bytesOf(0));
        }
    }

    @Test
    void aSearchForOneLongFieldInAnotherIsLinear() {
        String payload = "{\"text\":\"" + "a".repeat(2 * MILLION) + "b\",\"sought\":\"" + "a".repeat(MILLION) + "b\"}";

        assertThat(Trials.run("POSITION($.sought, $.text)", payload)).isEqualTo("1000001");
        assertThat(Trials.run("REPLACE($.text, 'a', $.sought)", payload)).isEqualTo("NULL !failed");
    }

    @Test
    void replacingEveryMatchCannotTakeQuadraticTime() {
        String payload = "\"" + "a".repeat(10_000) + "\"";

        assertThat(Trials.run("REGEXP_REPLACE($, 'a*b|a|c{100}', '')", payload)).isEqualTo("NULL !failed");
        assertThat(Trials.run("REGEXP_REPLACE($, 'a', '')", payload)).isEqualTo("''");
    }

    @Test
    void theLargestPatternsCanAllReadAWholePayload() {
        String both = "OR(REGEXP_LIKE($, 'a{990}'), REGEXP_LIKE($, 'b{990}'))";

        assertThat(Trials.run(both, "\"" + "x".repeat(100_000) + "\"")).isEqualTo("FALSE");
    }

    @Test
    void textThatIsNoLongerNeededDoesNotCountAgainstARow() {
        String payload = "{\"s\":\"" + "X".repeat(100_000) + "\"}";
        String tests = "IN(LOWER($.s), 'a', 'b'), ".repeat(30);

        assertThat(Trials.run("OR(" + tests + "STARTS_WITH(LOWER($.s), 'x'))", payload))
                .isEqualTo("TRUE");
        assertThat(Trials.run("CONCAT(" + "LEFT(LOWER($.s), 1), ".repeat(30) + "'')", payload))
                .isEqualTo("NULL !failed");
    }

    @Test
    void eachRowHasItsOwnAllowanceInEachEvaluation() {
        MessageRows rows = Trials.rows(
                Stream.of("30000", "40000", "30000").map(Message::json).toList());

        for (int round = 0; round < 20; round++) {
            assertThat(Trials.values(Notation.expression("CHAR_LENGTH(REPEAT('x', $))"), rows, new Faults()))
                    .containsExactly("30000", "NULL", "30000");
        }
    }

    @Test
    void theDeepestPayloadIsSkipped() {
        String nested = "[".repeat(Limits.JSON_DEPTH - 1) + "]".repeat(Limits.JSON_DEPTH - 1);

        assertThat(Trials.run("ADD($.a, CARDINALITY($.deep[1]))", Message.text("{\"deep\":" + nested + ",\"a\":1}")))
                .isEqualTo("2");
        assertThat(Trials.run("$[1]", Message.text("[[" + nested + "]]"))).isEqualTo("NULL !notJson");
    }

    @Test
    void theDeepestExpressionIsStoredAndEvaluatesEachTermOnce() throws InvalidProtocolBufferException {
        String deepest = "BETWEEN(".repeat(ExpressionLimits.DEPTH - 1) + "$.a"
                + ", FALSE, TRUE)".repeat(ExpressionLimits.DEPTH - 1);
        Expression expression = Notation.expression(deepest);

        assertThat(Expression.parseFrom(expression.toByteString())).isEqualTo(expression);
        assertThat(Trials.run(deepest, "{\"a\":false}")).isEqualTo("TRUE");
        assertRefused("NOT(" + deepest + ")", "nested more than 80");
    }

    @Test
    void aLongListIsTakenAndALargerExpressionIsRefused() {
        assertThat(Trials.run("IN($, " + list(ExpressionLimits.TERMS - 2, "") + ")", "19000.0"))
                .isEqualTo("TRUE");
        assertRefused("IN($, " + list(ExpressionLimits.TERMS, "") + ")", "more than 20000 terms");
        assertRefused("COALESCE(" + list(ExpressionLimits.TERMS_BESIDES_LITERALS, "@h") + ")", "besides literals");
        assertRefused("COALESCE(" + list(ExpressionLimits.FIELDS + 1, "$.f") + ")", "more than 256 fields");
        assertRefused("OR(" + "REGEXP_LIKE(KEY, 'a{900}'), ".repeat(12) + "TRUE)", "parts in all");
    }

    private static String list(int count, String prefix) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).collect(Collectors.joining(", "));
    }

    private static void assertRefused(String source, String cause) {
        assertThatThrownBy(() -> Notation.expression(source)).hasMessageContaining(cause);
    }
}
