package io.cellbus.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.junit.jupiter.api.Test;

class SqlPropertiesTest {
    private static final Message EMPTY = Message.json("{}");
    private static final List<String> WORDS =
            List.of(("payload.a|payload|headers|key|headers['x']|1|0|-1|1.5|1e30|'a'|'%'|''|NULL|TRUE"
                            + "|(|(|)|)|[|]|.|,|=|<|+|-|*|/|%|AND|OR|NOT|IN|IS|LIKE|ESCAPE|BETWEEN|SIMILAR TO|CASE|WHEN|THEN|ELSE|END"
                            + "|CAST(|AS|INT|DATE|TIMESTAMP|INTERVAL|DAY|TO|FROM|FOR|DISTINCT|TRIM(|BOTH|FLOOR(|EXTRACT(|POSITION("
                            + "|SUBSTRING(|COALESCE(|ROUND(|YEAR(|REGEXP_LIKE(|SELECT|ROW|ARRAY|DEFAULT|OVER|ANY|\"q\"")
                    .split("\\|"));
    /** Each is TRUE for the empty object, and none has parentheses around it. */
    private static final List<String> TRUTHS = List.of(
            "true",
            "2 BETWEEN 1 AND 3",
            "5 NOT BETWEEN 1 + 1 AND 3",
            "'ab' LIKE 'a%'",
            "'a_' LIKE 'a!_' ESCAPE '!'",
            "1 IS DISTINCT FROM 2",
            "payload.a[1] IS NULL",
            "1 IN (2, 1)",
            "CASE WHEN true AND false OR true THEN true OR false ELSE false AND true END");

    @Property(tries = 1500, seed = "4")
    void compilesOrRefusesAnyRunOfWords(@ForAll("words") List<String> words) {
        try {
            assertThat(Verdicts.of(String.join(" ", words), EMPTY)).matches("(TRUE|FALSE|NULL).*");
        } catch (CellbusException refusal) {
            assertThat(refusal.reason()).isEqualTo(Reason.INVALID_ARGUMENT);
            assertThat(refusal).hasMessageMatching("Line 1, column [1-9]\\d*: .+");
        }
    }

    @Property(tries = 200, seed = "4")
    void andBindsTighterThanOr(@ForAll("alternatives") List<List<Operand>> alternatives) {
        String sql = alternatives.stream()
                .map(operands -> operands.stream().map(Operand::sql).collect(Collectors.joining(" AND ")))
                .collect(Collectors.joining(" OR "));
        boolean expected =
                alternatives.stream().anyMatch(operands -> operands.stream().allMatch(Operand::value));

        assertThat(Verdicts.of(sql, EMPTY)).as(sql).isEqualTo(expected ? "TRUE" : "FALSE");
    }

    @Property(tries = 200, seed = "4")
    void keepsEveryDigitOfANumber(@ForAll("numbers") BigDecimal number) {
        String sql = "payload.n = " + number;

        assertThat(Verdicts.of(sql, Message.json("{\"n\": " + number.toPlainString() + "}")))
                .isEqualTo("TRUE");
        assertThat(Verdicts.of(sql, Message.json("{\"n\": " + number.add(number.ulp()) + "}")))
                .isEqualTo("FALSE");
    }

    @Property(tries = 200, seed = "4")
    void keepsEveryCharacterOfAText(@ForAll("texts") String text) {
        String sql = "key = '" + text.replace("'", "''") + "'";

        assertThat(Verdicts.of(sql, EMPTY.withKey(text))).isEqualTo("TRUE");
        assertThat(Verdicts.of(sql, EMPTY.withKey(text + " "))).isEqualTo("FALSE");
    }

    @Test
    void takesEveryKeywordAsAFieldName() {
        for (String image : SqlParserImplConstants.tokenImage) {
            if (image.matches("\"[A-Z_]+\"")) {
                String name = image.replace("\"", "").toLowerCase(Locale.ROOT);

                assertThat(FieldsRead.by(SqlConditions.compile("payload.%1$s[1].%1$s = 1".formatted(name))))
                        .containsExactly("payload.%1$s[1].%1$s".formatted(name));
            }
        }
    }

    record Operand(String sql, boolean value) {}

    @Provide
    Arbitrary<List<String>> words() {
        return Arbitraries.of(WORDS).list().ofMaxSize(7);
    }

    @Provide
    Arbitrary<List<List<Operand>>> alternatives() {
        return Combinators.combine(
                        Arbitraries.of(TRUTHS), Arbitraries.integers().between(0, 2))
                .as((truth, nots) -> new Operand("NOT ".repeat(nots) + truth, nots != 1))
                .list()
                .ofMinSize(1)
                .ofMaxSize(4)
                .list()
                .ofMinSize(1)
                .ofMaxSize(3);
    }

    @Provide
    Arbitrary<BigDecimal> numbers() {
        BigInteger bound = BigInteger.TEN.pow(45);
        return Combinators.combine(
                        Arbitraries.bigIntegers().between(bound.negate(), bound),
                        Arbitraries.integers().between(-30, 60))
                .as(BigDecimal::new);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "A", " ", "'", "\"", "\\", "--", "/*", "\r\n", "é", "Ж", "한", "😀", "\uFEFF")
                .list()
                .ofMinSize(1)
                .ofMaxSize(8)
                .map(pieces -> String.join("", pieces));
    }
}
