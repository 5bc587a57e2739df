package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;

/** The windows that a SELECT names. */
final class WindowClause {
    private final Map<String, SqlWindow> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    WindowClause(SqlNodeList clause) {
        for (SqlNode node : clause) {
            SqlWindow window = (SqlWindow) node;
            String name = Names.of(Objects.requireNonNull(window.getDeclName()));
            if (named.put(name, complete(window)) != null) {
                throw Refusal.at(node.getParserPosition(), "Two windows are named " + Refusal.excerpt(name) + ".");
            }
        }
    }

    /** The window of an OVER call, with what it takes from a named one. */
    SqlWindow of(SqlCall over) {
        SqlNode window = over.operand(1);
        return window instanceof SqlWindow written ? complete(written) : find(window);
    }

    /** What an OVER call reads. */
    List<SqlNode> arguments(SqlCall over) {
        if (!(over.operand(0) instanceof SqlCall function) || !AggregateCalls.isOne(function)) {
            String name = over.operand(0) instanceof SqlCall other ? Refusal.excerpt(Names.ofOperator(other)) : "This";
            throw Refusal.at(over.getParserPosition(), name + " is not supported with OVER.");
        }
        List<SqlNode> arguments = AggregateCalls.arguments(function);
        arguments.addAll(of(over).getPartitionList());
        of(over).getOrderList().forEach(key -> arguments.add(OrderItem.of(key).value()));
        return arguments;
    }

    private SqlWindow complete(SqlWindow window) {
        SqlIdentifier reference = window.getRefName();
        if (reference == null) {
            return window;
        }
        SqlWindow base = find(reference);
        if (!window.getPartitionList().isEmpty()
                || (!window.getOrderList().isEmpty() && !base.getOrderList().isEmpty())
                || base.getLowerBound() != null) {
            throw Refusal.at(
                    window.getParserPosition(), "A window can add only ORDER BY and a frame to one that has neither.");
        }
        SqlWindow whole = SqlNode.clone(window);
        whole.setPartitionList(base.getPartitionList());
        whole.setOrderList(window.getOrderList().isEmpty() ? base.getOrderList() : window.getOrderList());
        return whole;
    }

    private SqlWindow find(SqlNode name) {
        SqlWindow window = named.get(Names.of(name));
        if (window == null) {
            throw Refusal.at(name.getParserPosition(), "Unknown window " + Refusal.excerpt(Names.of(name)) + ".");
        }
        return window;
    }
}
