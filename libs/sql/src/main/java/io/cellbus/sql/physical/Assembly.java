package io.cellbus.sql.physical;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.CalcNode;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.ScanNode;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.Projection;
import io.cellbus.expr.vector.ExpressionLimits;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns drafted steps into the nodes of a plan, each with only the columns that are read. */
final class Assembly {
    private static final int FORMAT = 1;

    private final Sources sources;
    private final Demand demand;
    private final Plan.Builder plan = Plan.newBuilder().setFormat(FORMAT);
    private final Map<PlanNode, Integer> numbers = new HashMap<>();
    private final Map<Step, Placed> placed = new HashMap<>();

    /** A node, and the column in which it has each of some terms. */
    private record Placed(int node, Map<Term, Integer> columns) {
        static Placed inOrder(int node, List<Term> terms) {
            Map<Term, Integer> columns = new HashMap<>();
            terms.forEach(term -> columns.put(term, columns.size()));
            return new Placed(node, columns);
        }

        int column(Term term) {
            return Objects.requireNonNull(columns.get(term));
        }
    }

    private Assembly(Sources sources, Demand demand) {
        this.sources = sources;
        this.demand = demand;
    }

    static Plan of(Sources sources, Relation result, List<String> names, boolean bounded) {
        Assembly assembly = new Assembly(sources, new Demand(sources, result, bounded));
        assembly.demand.steps().forEach(step -> assembly.placed.put(step, assembly.place(step)));
        assembly.calc(result, result.values());
        Plan.Builder plan = assembly.plan.setBounded(bounded).addAllNames(names).setUpdating(result.updating());
        if (result.updating()) {
            result.facts().keys().stream()
                    .findFirst()
                    .ifPresent(key -> plan.getKeyBuilder().addAllColumns(new TreeSet<>(key)));
        }
        return plan.build();
    }

    private Placed place(Step step) {
        List<Term> fields = demand.fields(step);
        if (step.shape.hasScan()) {
            return scan(step, fields);
        }
        if (step.shape.hasUnion()) {
            PlanNode.Builder union = step.shape.toBuilder().addAllTypes(Lists.transform(fields, Terms::typeOf));
            for (int input = 0; input < step.inputs.size(); input++) {
                union.addInputs(calc(step.inputs.get(input), demand.supplied(step, input)));
            }
            return Placed.inOrder(add(union.setUpdating(step.facts.updating())), fields);
        }
        List<Placed> inputs = IntStream.range(0, step.inputs.size())
                .mapToObj(input -> feed(step, input))
                .toList();
        int leftWidth = inputs.isEmpty() ? 0 : typesOf(inputs.getFirst()).size();
        ToIntFunction<Demand.Origin> columnOf = origin ->
                origin.input() * leftWidth + inputs.get(origin.input()).column(origin.value());

        PlanNode.Builder node =
                new Renumbering(column -> columnOf.applyAsInt(Demand.named(step, column))).apply(step.shape, leftWidth);
        inputs.forEach(input -> node.addInputs(input.node()));
        inputs.subList(0, step.passedOn().size()).forEach(input -> node.addAllTypes(typesOf(input)));
        int firstOwn = step.passedOn().stream().mapToInt(Relation::width).sum();
        int shift = node.getTypesCount() - firstOwn;
        if (node.hasTop()) {
            node.getTopBuilder().setWithRank(fields.contains(step.column(firstOwn)));
        }
        if (!node.hasTop() || node.getTop().getWithRank()) {
            node.addAllTypes(step.facts.types().subList(firstOwn, step.facts.width()));
        }
        return new Placed(
                node.hasCalc() ? node.getInputs(0) : add(node.setUpdating(step.facts.updating())),
                Maps.toMap(
                        fields,
                        field -> Demand.passed(step, field)
                                .map(columnOf::applyAsInt)
                                .orElse(Demand.columnOf(field) + shift)));
    }

    private Placed scan(Step step, List<Term> wanted) {
        Sources.Source source = sources.get(step.shape.getScan().getSource());
        StreamSource.Builder read =
                source.definition().toBuilder().clearColumns().clearEventTime();
        List<Term> fields = wanted;
        if (demand.isTimed(step) && !read.getTable()) {
            fields = Stream.concat(Stream.of(step.column(Sources.TIME_COLUMN)), wanted.stream())
                    .distinct()
                    .toList();
            read.setEventTime(0);
        }
        for (Term field : fields) {
            SourceColumn column = source.columns().get(Demand.columnOf(field));
            read.addColumns(
                    field.hasInput() ? column : sources.within(column, field).orElseThrow());
        }
        PlanNode.Builder node = PlanNode.newBuilder()
                .setScan(ScanNode.newBuilder().setSource(plan.getSourcesCount()))
                .addAllTypes(Lists.transform(
                        read.getColumnsList(), column -> column.getType().getType()));
        requireFewEnoughFields(read);
        plan.addSources(read);
        return Placed.inOrder(add(node), fields);
    }

    /** The engine would refuse it too, but only once the query runs. */
    private static void requireFewEnoughFields(StreamSource.Builder source) {
        long fields = source.getColumnsList().stream()
                .map(SourceColumn::getTerm)
                .filter(Term::hasPath)
                .distinct()
                .count();
        if (fields > ExpressionLimits.FIELDS) {
            throw Reason.INVALID_ARGUMENT.because("The query reads more than " + ExpressionLimits.FIELDS + " fields of "
                    + source.getStream() + ". Select an object that holds some of them.");
        }
    }

    private Placed feed(Step step, int input) {
        Relation relation = step.inputs.get(input);
        Placed base = placed(relation);
        List<Term> supplied = demand.supplied(step, input);
        // An aggregate keeps no rows, so columns that it does not name cost it nothing.
        if (step.shape.hasAggregate()
                && relation.conditions().isEmpty()
                && base.columns().keySet().containsAll(supplied)) {
            return base;
        }
        // In the order that they already have, they may need no node.
        List<Term> values = supplied.stream()
                .sorted(Comparator.comparingInt(value -> base.columns().getOrDefault(value, Integer.MAX_VALUE)))
                .toList();
        return Placed.inOrder(calc(relation, values), values);
    }

    /** A node that gives just these values of the relation's rows. */
    private int calc(Relation relation, List<Term> values) {
        Placed base = placed(relation);
        List<Term.Type> types = typesOf(base);
        UnaryOperator<Term> overNode = term -> demand.replaceFields(
                relation.step(), term, field -> Terms.input(base.column(field), types.get(base.column(field))));
        List<Term> terms = values.stream().map(overNode).toList();
        if (relation.conditions().isEmpty()
                && terms.equals(IntStream.range(0, types.size())
                        .mapToObj(column -> Terms.input(column, types.get(column)))
                        .toList())) {
            return base.node();
        }
        CalcNode.Builder calc = CalcNode.newBuilder().addAllValues(Lists.transform(terms, ExpressionTrees::of));
        if (!relation.conditions().isEmpty()) {
            calc.setCondition(ExpressionTrees.of(overNode.apply(Terms.and(relation.conditions()))));
        }
        return add(PlanNode.newBuilder()
                .addInputs(base.node())
                .setCalc(calc)
                .addAllTypes(Projection.of(calc.getValuesList()).types())
                .setUpdating(relation.updating()));
    }

    private Placed placed(Relation relation) {
        return Objects.requireNonNull(placed.get(relation.step()));
    }

    private List<Term.Type> typesOf(Placed node) {
        return plan.getNodes(node.node()).getTypesList();
    }

    /** Steps that differed only in columns that nothing reads become one node here. */
    private int add(PlanNode.Builder node) {
        return numbers.computeIfAbsent(
                node.build(), built -> plan.addNodes(built).getNodesCount() - 1);
    }
}
