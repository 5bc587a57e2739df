package io.cellbus.sql.binding;

import com.google.common.math.LongMath;
import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The ROWS or RANGE of an OVER call. */
final class Frames {
    private static final long MICROS_PER_MILLI = 1000;

    private Frames() {}

    static OverNode.Frame of(SqlWindow window, List<Value> order, Expressions expressions) {
        SqlParserPos place = window.getParserPosition();
        if (!SqlWindow.isExcludeNoOthers(window.getExclude())) {
            throw Refusal.at(place, "EXCLUDE is not supported.");
        }
        OverNode.Frame.Builder frame = OverNode.Frame.newBuilder().setRows(window.isRows());
        SqlNode lower = window.getLowerBound();
        SqlNode upper = window.getUpperBound();
        if ((lower != null && SqlWindow.isUnboundedFollowing(lower))
                || (upper != null && SqlWindow.isUnboundedPreceding(upper))) {
            throw backwards(place);
        }
        if (lower != null && !SqlWindow.isUnboundedPreceding(lower)) {
            frame.setFrom(distance(lower, window, order, expressions));
        }
        if (upper == null || !SqlWindow.isUnboundedFollowing(upper)) {
            frame.setTo(upper == null ? 0 : distance(upper, window, order, expressions));
        }
        if (frame.hasFrom() && frame.hasTo() && frame.getFrom() > frame.getTo()) {
            throw backwards(place);
        }
        // With no order, all the rows tie.
        return order.isEmpty() && !window.isRows() ? OverNode.Frame.getDefaultInstance() : frame.build();
    }

    private static long distance(SqlNode bound, SqlWindow window, List<Value> order, Expressions expressions) {
        if (!(bound instanceof SqlCall offset)) {
            return 0;
        }
        long distance = window.isRows()
                ? Constants.count(offset.operand(0), "A number of ROWS")
                : range(offset.operand(0), order, expressions);
        return offset.getKind() == SqlKind.PRECEDING ? -distance : distance;
    }

    private static long range(SqlNode offset, List<Value> order, Expressions expressions) {
        SqlParserPos place = offset.getParserPosition();
        if (order.size() != 1) {
            throw Refusal.at(place, "A RANGE with a distance needs an ORDER BY with one key.");
        }
        Value key = order.getFirst();
        boolean eventTime = key.role() == Value.Role.EVENT_TIME;
        if (key.type() == Term.Type.INTEGER && (!eventTime || offset instanceof SqlNumericLiteral)) {
            return LongMath.saturatedMultiply(Constants.count(offset, "This RANGE"), eventTime ? MICROS_PER_MILLI : 1);
        }
        if (!eventTime && key.type() != Term.Type.TIMESTAMP && key.type() != Term.Type.DATE) {
            throw Refusal.at(place, "A RANGE measures a time or an integer, but the ORDER BY is " + key.type() + ".");
        }
        long micros = Constants.micros(expressions, offset, "This RANGE");
        if (micros < 0) {
            throw Refusal.at(place, "A RANGE cannot be negative.");
        }
        return micros;
    }

    private static CellbusException backwards(SqlParserPos place) {
        return Refusal.at(place, "This frame ends before it starts.");
    }
}
