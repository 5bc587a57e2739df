package io.cellbus.sql.binding;

import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.RexTranslator;
import io.cellbus.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The arguments that must be known when a query is planned. */
final class Constants {
    private static final long MOST = 1_000_000_000_000_000L;
    private static final int MOST_DAYS = 365_000;

    private Constants() {}

    static long count(SqlNode node, String what) {
        if (node instanceof SqlNumericLiteral number && number.isInteger()) {
            BigDecimal value = number.getValueAs(BigDecimal.class);
            if (value.signum() >= 0 && value.compareTo(BigDecimal.valueOf(MOST)) <= 0) {
                return value.longValueExact();
            }
        }
        throw Refusal.at(node.getParserPosition(), what + " must be a whole number from 0 to 10^15.");
    }

    static long micros(Expressions expressions, SqlNode node, String what) {
        SqlParserPos place = node.getParserPosition();
        if (node.getKind() == SqlKind.MINUS_PREFIX) {
            return -micros(expressions, ((SqlCall) node).operand(0), what);
        }
        Value value = expressions.bind(node);
        if (value.type() == Term.Type.MONTHS) {
            throw Refusal.at(place, what + " cannot be in months or years, which differ in length. Use days.");
        }
        if (value.type() != Term.Type.INTERVAL || !(value.rex() instanceof RexLiteral)) {
            throw Refusal.at(place, what + " must be an interval, such as INTERVAL '5' MINUTE.");
        }
        BigDecimal micros = new BigDecimal(new RexTranslator(RexTranslator::input)
                .translate(value.rex())
                .getLiteral()
                .getText());
        if (micros.abs().compareTo(BigDecimal.valueOf(TimeUnit.DAYS.toMicros(MOST_DAYS))) > 0) {
            throw Refusal.at(place, what + " can be " + MOST_DAYS + " days at most.");
        }
        return micros.longValueExact();
    }
}
