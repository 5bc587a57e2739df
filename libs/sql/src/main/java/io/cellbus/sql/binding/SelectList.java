package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** The items of a SELECT, with each * written out. */
final class SelectList {
    /** It is an expression, or else a column that a * stands for. */
    record Item(String name, SqlNode written, @Nullable NamedColumn column) {
        Value bind(Scope scope, String clause) {
            return column == null
                    ? new Expressions(scope, clause).bind(written)
                    : scope.read(column, written.getParserPosition());
        }
    }

    private final List<Item> items = new ArrayList<>();
    private final Map<String, SqlNode> aliases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    SelectList(List<SqlNode> written, Relation from, Scope scope) {
        for (SqlNode node : written) {
            if (node instanceof SqlCall as && as.getKind() == SqlKind.AS) {
                items.add(new Item(Names.of(as.operand(1)), as.operand(0), null));
                aliases.putIfAbsent(items.getLast().name(), as.operand(0));
            } else if (node instanceof SqlIdentifier star && star.isStar()) {
                List<NamedColumn> columns = columnsOf(star, from, scope);
                scope.binder().allowance().spendColumns(columns.size(), star.getParserPosition());
                columns.forEach(column -> items.add(new Item(column.name(), star, column)));
            } else {
                items.add(new Item(nameOf(node, scope), node, null));
            }
        }
    }

    List<Item> items() {
        return items;
    }

    Map<String, SqlNode> aliases() {
        return aliases;
    }

    /** The index of the item that a number in GROUP BY or ORDER BY stands for. */
    OptionalInt numbered(SqlNode key) {
        if (!(key instanceof SqlNumericLiteral number) || !number.isInteger()) {
            return OptionalInt.empty();
        }
        double position = number.getValueAs(BigDecimal.class).doubleValue();
        if (position < 1 || position > items.size()) {
            throw Refusal.at(
                    key.getParserPosition(), "The columns of the result are numbered from 1 to " + items.size() + ".");
        }
        return OptionalInt.of((int) position - 1);
    }

    private String nameOf(SqlNode node, Scope scope) {
        if (node instanceof SqlIdentifier name && name.names.size() <= SqlLimits.DEPTH) {
            ColumnIndex.Found found = scope.names().find(name);
            if (found != null && found.steps().isEmpty()) {
                String whole = Names.of(name);
                return whole.substring(whole.length() - found.column().name().length());
            }
        }
        return Names.suggested(node, items.size() + 1);
    }

    private static List<NamedColumn> columnsOf(SqlIdentifier star, Relation from, Scope scope) {
        if (star.names.size() == 1) {
            if (from.plain().isEmpty()) {
                throw Refusal.at(
                        star.getParserPosition(),
                        from.columns().isEmpty()
                                ? "SELECT * needs a FROM."
                                : "The stream declares no columns. Select payload, or its fields, as in payload.a.");
            }
            return from.plain();
        }
        String qualifier = Names.of(star.skipLast(1));
        List<NamedColumn> columns = scope.names().qualifiedBy(qualifier);
        if (columns.isEmpty()) {
            throw Refusal.at(
                    star.getParserPosition(),
                    "Nothing in FROM that has columns is named " + Refusal.excerpt(qualifier) + ".");
        }
        return columns;
    }
}
