package io.cellbus.sql.binding;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.UnnestNode;
import io.cellbus.sql.algebra.Unnest;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Binds UNNEST(array) [WITH ORDINALITY] [AS alias [(names)]]. One name is the element's, and several are those of its
 * declared fields. With no names, the element goes by the alias, and its fields by their own names.
 */
final class Unnesting {
    private final Binder binder;
    private final Scope scope;
    private final SqlParserPos place;
    private final List<String> names = new ArrayList<>();
    private final List<NamedColumn> added = new ArrayList<>();

    private Unnesting(Scope scope, SqlParserPos place) {
        this.binder = scope.binder();
        this.scope = scope;
        this.place = place;
    }

    static boolean isOne(SqlNode node) {
        return unwrapped(node).getKind() == SqlKind.UNNEST;
    }

    static Relation bind(Relation rows, SqlNode node, boolean outer, Surroundings surroundings) {
        SqlCall call = (SqlCall) unwrapped(node);
        Unnesting unnesting = new Unnesting(new Scope(rows, surroundings), call.getParserPosition());
        String alias = null;
        if (node instanceof SqlCall as && as.getKind() == SqlKind.AS) {
            alias = Names.of(as.operand(1));
            as.getOperandList().stream().skip(2).map(Names::of).forEach(unnesting.names::add);
        }
        unnesting.bind(call, Objects.requireNonNullElse(alias, "element"), outer);
        List<NamedColumn> columns = new ArrayList<>(rows.columns());
        for (NamedColumn column : unnesting.added) {
            columns.add(column.qualifiedBy(alias));
        }
        return new Relation(unnesting.scope.rel(), columns);
    }

    private static SqlNode unwrapped(SqlNode node) {
        return node.getKind() == SqlKind.AS || node.getKind() == SqlKind.LATERAL
                ? unwrapped(((SqlCall) node).operand(0))
                : node;
    }

    private void bind(SqlCall call, String alias, boolean outer) {
        Value array = array(call);
        boolean ordinality = ((SqlUnnestOperator) call.getOperator()).withOrdinality;
        UnnestNode node = UnnestNode.newBuilder()
                .setArray(scope.columnOf(array.rex()))
                .setOrdinality(ordinality)
                .setOuter(outer)
                .build();
        RelDataTypeFactory.Builder fields =
                binder.types().builder().add(alias, binder.types().of(Term.Type.JSON));
        if (ordinality) {
            fields.add("ordinality", binder.types().of(Term.Type.INTEGER));
        }
        int start = scope.width();
        scope.become(binder.counted(new Unnest(scope.rel(), node, fields.build(), place)));

        String position = ordinality && names.size() > 1 ? names.removeLast() : "ordinality";
        Shape shape = array.shape() instanceof Shape.ArrayOf declared ? declared.element() : null;
        addElement(Parts.shaped(binder, scope.reference(start), shape, place), alias);
        if (ordinality) {
            added.add(NamedColumn.of(position, start + 1, (Shape) null));
        }
    }

    private Value array(SqlCall call) {
        if (call.operandCount() != 1) {
            throw Refusal.at(place, "UNNEST takes one array.");
        }
        Value array = new Expressions(scope, "UNNEST").bind(call.operand(0));
        if (array.type() != Term.Type.JSON
                || array.shape() instanceof Shape.RowOf
                || array.shape() instanceof Shape.MapOf) {
            String found =
                    array.type() == Term.Type.JSON ? "an object" : array.type().name();
            throw Refusal.at(place, "UNNEST takes an array, but this is " + found + ".");
        }
        return array;
    }

    private void addElement(Value element, String alias) {
        List<Shape.Member> members = element.shape() instanceof Shape.RowOf row ? row.members() : List.of();
        boolean whole = names.size() == 1
                && !(members.size() == 1 && members.getFirst().name().equalsIgnoreCase(names.getFirst()));
        if (whole || (names.isEmpty() && members.isEmpty())) {
            added.add(column(whole ? names.getFirst() : alias, element));
            return;
        }
        if (!names.isEmpty() && names.size() != members.size()) {
            throw Refusal.at(
                    place,
                    "UNNEST takes one name for the element"
                            + (members.isEmpty() ? "" : ", or " + members.size() + " for its fields")
                            + ", and then one for any ORDINALITY.");
        }
        for (Shape.Member member : members) {
            String name = names.isEmpty() ? member.name() : names.get(added.size());
            added.add(column(name, Parts.field(binder, element, member.name(), place)));
        }
        added.add(column(alias, element).with(NamedColumn.Access.HIDDEN));
    }

    private NamedColumn column(String name, Value value) {
        return NamedColumn.of(name, scope.columnOf(value.rex()), value);
    }
}
