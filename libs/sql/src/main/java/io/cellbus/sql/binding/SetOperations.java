package io.cellbus.sql.binding;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Normalizer;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Binds what stacks rows from several places, each column of which must have one type. */
final class SetOperations {
    private SetOperations() {}

    static Relation bind(SqlCall call, Surroundings surroundings) {
        Binder binder = surroundings.binder();
        SqlParserPos place = call.getParserPosition();
        String operator = call.getOperator().getName();
        boolean all = ((SqlSetOperator) call.getOperator()).isAll();
        if (all && call.getKind() != SqlKind.UNION) {
            throw Refusal.at(place, operator + " is not supported.");
        }
        List<Relation> parts = new ArrayList<>();
        for (SqlNode operand : call.getKind() == SqlKind.UNION ? Normalizer.chain(call) : call.getOperandList()) {
            parts.add(Queries.bind(operand, surroundings));
            requireWidth(parts.getFirst().width(), parts.getLast().width(), operator, operand);
        }
        List<List<RexNode>> rows = parts.stream()
                .map(part -> List.<RexNode>copyOf(
                        binder.rex().identityProjects(part.rel().getRowType())))
                .toList();
        List<Term.Type> types = commonTypes(binder, rows, operator, place);
        List<RelNode> inputs = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            RelNode input = parts.get(i).rel();
            List<RexNode> values = converted(binder, rows.get(i), types, place);
            inputs.add(
                    values.equals(rows.get(i))
                            ? input
                            : binder.project(input, values, input.getRowType().getFieldNames()));
        }
        RelNode rel =
                call.getKind() == SqlKind.UNION ? LogicalUnion.create(inputs, true) : matching(binder, call, inputs);
        return new Relation(all ? rel : binder.distinct(rel), columns(parts));
    }

    static Relation values(SqlCall call, Surroundings surroundings) {
        Binder binder = surroundings.binder();
        SqlParserPos place = call.getParserPosition();
        binder.enter(call);
        Scope scope = new Scope(binder.oneRow(), surroundings);
        Expressions expressions = new Expressions(scope, "VALUES");
        List<List<RexNode>> rows = new ArrayList<>();
        for (SqlNode row : call.getOperandList()) {
            rows.add(((SqlCall) row)
                    .getOperandList().stream()
                            .map(cell -> expressions.bind(cell).rex())
                            .toList());
            requireWidth(rows.getFirst().size(), rows.getLast().size(), "VALUES", row);
        }
        if (scope.width() > 1) {
            throw Refusal.at(place, "A subquery is not allowed in VALUES. Use SELECT.");
        }
        List<Term.Type> types = commonTypes(binder, rows, "VALUES", place);
        List<NamedColumn> columns = IntStream.range(0, types.size())
                .mapToObj(i -> NamedColumn.of("column_" + (i + 1), i, (Shape) null))
                .toList();
        rows.replaceAll(row -> converted(binder, row, types, place));
        return new Relation(rowsOf(binder, rows, types, Lists.transform(columns, NamedColumn::name), place), columns);
    }

    private static RelNode rowsOf(
            Binder binder, List<List<RexNode>> rows, List<Term.Type> types, List<String> names, SqlParserPos place) {
        if (rows.stream().flatMap(List::stream).allMatch(RexLiteral.class::isInstance)) {
            return LogicalValues.create(
                    binder.cluster(),
                    binder.types().createStructType(Lists.transform(types, binder.types()::of), List.copyOf(names)),
                    rows.stream()
                            .map(row -> ImmutableList.copyOf(Iterables.filter(row, RexLiteral.class)))
                            .collect(ImmutableList.toImmutableList()));
        }
        if (rows.size() > SqlLimits.COMPUTED_ROWS) {
            throw Refusal.at(
                    place,
                    "VALUES can have " + SqlLimits.COMPUTED_ROWS
                            + " rows, unless each column holds only literals of one type.");
        }
        RelNode one = binder.oneRow().rel();
        List<RelNode> inputs =
                rows.stream().map(row -> binder.project(one, row, names)).toList();
        return inputs.size() == 1 ? inputs.getFirst() : LogicalUnion.create(inputs, true);
    }

    private static RelNode matching(Binder binder, SqlCall call, List<RelNode> pair) {
        binder.allowance().spendJoin(call.getParserPosition());
        RelDataType left = pair.getFirst().getRowType();
        List<RexNode> terms = new ArrayList<>();
        for (RelDataTypeField right : pair.getLast().getRowType().getFieldList()) {
            terms.add(Conditions.notDistinct(
                    binder,
                    List.of(
                            RexInputRef.of(right.getIndex(), left),
                            new RexInputRef(left.getFieldCount() + right.getIndex(), right.getType()))));
        }
        return binder.join(
                pair.getFirst(),
                pair.getLast(),
                RexUtil.composeConjunction(binder.rex(), terms),
                call.getKind() == SqlKind.INTERSECT ? JoinRelType.SEMI : JoinRelType.ANTI);
    }

    /** The names are the first part's. A shape or a role holds only if it does in every part. */
    private static List<NamedColumn> columns(List<Relation> parts) {
        List<NamedColumn> columns = new ArrayList<>();
        for (NamedColumn first : parts.getFirst().columns()) {
            boolean alike = parts.stream()
                    .map(part -> part.columns().get(first.index()))
                    .allMatch(other -> other.role() == first.role() && Objects.equals(other.shape(), first.shape()));
            columns.add(alike ? first : NamedColumn.of(first.name(), first.index(), (Shape) null));
        }
        return columns;
    }

    private static List<Term.Type> commonTypes(
            Binder binder, List<List<RexNode>> rows, String operator, SqlParserPos place) {
        List<Term.Type> common = new ArrayList<>();
        for (int column = 0; column < rows.getFirst().size(); column++) {
            Set<Term.Type> found = EnumSet.noneOf(Term.Type.class);
            for (List<RexNode> row : rows) {
                found.add(Calls.typeOf(row.get(column)));
            }
            found.remove(Term.Type.TYPE_UNSPECIFIED);
            RexNode[] samples = found.stream()
                    .map(type -> new RexInputRef(0, binder.types().of(type)))
                    .toArray(RexNode[]::new);
            try {
                common.add(
                        found.size() > 1
                                ? Calls.typeOf(binder.calls().of(Term.Function.COALESCE, place, samples))
                                : Iterables.getFirst(found, Term.Type.TYPE_UNSPECIFIED));
            } catch (CellbusException mismatch) {
                throw Refusal.at(
                        place,
                        "Column " + (column + 1) + " of " + operator + " mixes "
                                + String.join(" and ", Iterables.transform(found, Term.Type::name)) + ". Use CAST.");
            }
        }
        return common;
    }

    private static List<RexNode> converted(
            Binder binder, List<RexNode> row, List<Term.Type> types, SqlParserPos place) {
        List<RexNode> values = new ArrayList<>();
        for (RexNode value : row) {
            Term.Type type = types.get(values.size());
            values.add(
                    RexLiteral.isNullLiteral(value)
                            ? binder.rex().makeNullLiteral(binder.types().of(type))
                            : binder.calls().as(value, type, place));
        }
        return values;
    }

    private static void requireWidth(int first, int width, String operator, SqlNode part) {
        if (first != width) {
            throw Refusal.at(
                    part.getParserPosition(),
                    "This part of " + operator + " has " + width + " columns, but the first has " + first + ".");
        }
    }
}
