package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlNode;

/** Rows, and the names by which SQL reads them. Those of a query are all plain, and one for each field. */
record Relation(RelNode rel, List<NamedColumn> columns) {
    int width() {
        return rel.getRowType().getFieldCount();
    }

    /** What * stands for. */
    List<NamedColumn> plain() {
        return columns.stream()
                .filter(column -> column.access() == NamedColumn.Access.PLAIN)
                .toList();
    }

    Relation qualifiedBy(String qualifier) {
        return new Relation(
                rel,
                columns.stream()
                        .filter(column -> column.access() != NamedColumn.Access.QUALIFIED)
                        .map(column -> column.qualifiedBy(qualifier))
                        .toList());
    }

    /** Gives the plain columns these names, unless there are none. */
    Relation renamed(List<SqlNode> names) {
        if (names.isEmpty()) {
            return this;
        }
        if (names.size() != plain().size()) {
            throw Refusal.at(
                    names.getFirst().getParserPosition(),
                    "The list has " + names.size() + " names for " + plain().size() + " columns.");
        }
        Iterator<SqlNode> next = names.iterator();
        List<NamedColumn> renamed = new ArrayList<>();
        for (NamedColumn column : columns) {
            renamed.add(column.access() == NamedColumn.Access.PLAIN ? column.named(Names.of(next.next())) : column);
        }
        return new Relation(rel, renamed);
    }
}
