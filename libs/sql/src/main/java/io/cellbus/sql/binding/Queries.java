package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Binds whatever gives a query's result: SELECT, VALUES, WITH, and UNION and its kin. */
final class Queries {
    private Queries() {}

    static boolean isQuery(SqlNode node) {
        return node.isA(SqlKind.QUERY);
    }

    static Relation bind(SqlNode query, Surroundings surroundings) {
        return bind(query, Ordering.NONE, surroundings);
    }

    static Relation view(Surroundings.View view) {
        SqlWithItem item = view.item();
        view.surroundings().binder().boundViews().add(item);
        return bind(item.query, view.surroundings()).renamed(item.columnList == null ? List.of() : item.columnList);
    }

    private static Relation bind(SqlNode query, Ordering ordering, Surroundings surroundings) {
        if (query instanceof SqlSelect select) {
            return Selection.bind(select, ordering, surroundings);
        }
        if (query instanceof SqlWith with) {
            return with(with, ordering, surroundings);
        }
        if (!ordering.isEmpty() || query.getKind() == SqlKind.EXPLICIT_TABLE) {
            return Selection.bind(selectAll(query), ordering, surroundings);
        }
        return switch (query.getKind()) {
            case ORDER_BY -> bind(((SqlOrderBy) query).query, Ordering.of((SqlOrderBy) query), surroundings);
            case UNION, INTERSECT, EXCEPT -> SetOperations.bind((SqlCall) query, surroundings);
            case VALUES -> SetOperations.values((SqlCall) query, surroundings);
            default ->
                throw Refusal.at(query.getParserPosition(), "This is not a query. One begins with SELECT or WITH.");
        };
    }

    private static Relation with(SqlWith with, Ordering ordering, Surroundings surroundings) {
        Surroundings inner = surroundings;
        List<Surroundings.View> views = new ArrayList<>();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (SqlNode node : with.withList) {
            SqlWithItem item = (SqlWithItem) node;
            SqlParserPos place = item.name.getParserPosition();
            if (item.recursive.booleanValue()) {
                throw Refusal.at(place, "WITH RECURSIVE is not supported.");
            }
            if (!names.add(Names.of(item.name))) {
                throw Refusal.at(place, "WITH has two queries named " + Refusal.excerpt(Names.of(item.name)) + ".");
            }
            views.add(new Surroundings.View(item, inner));
            inner = inner.with(item);
        }
        Relation result = bind(with.body, ordering, inner);
        // One that nothing reads is still checked.
        for (Surroundings.View view : views.reversed()) {
            if (!surroundings.binder().boundViews().contains(view.item())) {
                view(view);
            }
        }
        return result;
    }

    private static SqlSelect selectAll(SqlNode from) {
        SqlParserPos place = from.getParserPosition();
        SqlNodeList star = SqlNodeList.of(SqlIdentifier.star(place));
        return new SqlSelect(place, null, star, from, null, null, null, null, null, null, null, null, null);
    }
}
