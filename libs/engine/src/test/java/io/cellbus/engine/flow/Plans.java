package io.cellbus.engine.flow;

import com.google.common.base.Splitter;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.CalcNode;
import io.cellbus.api.stored.LatestNode;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.ScanNode;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.UniqueKey;
import io.cellbus.api.stored.Windowing;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.value.Times;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds plans by hand, over one stream that is named s. */
final class Plans {
    final Plan.Builder plan = Plan.newBuilder().setFormat(1);
    final StreamSource.Builder source =
            StreamSource.newBuilder().setStream("s").setTopic("events").setMaxAhead(15 * Times.MINUTE);

    private Plans() {}

    /** Its first node is the scan. */
    static Plans scan(SourceColumn... columns) {
        Plans plans = new Plans();
        plans.source.addAllColumns(List.of(columns));
        return plans.add(PlanNode.newBuilder()
                .setScan(ScanNode.getDefaultInstance())
                .addAllTypes(Stream.of(columns)
                        .map(column -> column.getType().getType())
                        .toList()));
    }

    static SourceColumn field(String name, Term.Type type) {
        return field(name, type, 0, 0);
    }

    static SourceColumn field(String path, Term.Type type, int precision, int scale) {
        Term.Path.Builder steps = Term.Path.newBuilder();
        Splitter.on('.').split(path).forEach(name -> steps.addStepsBuilder().setName(name));
        return SourceColumn.newBuilder()
                .setName(path)
                .setTerm(Term.newBuilder().setPath(steps))
                .setType(Term.Cast.newBuilder()
                        .setType(type)
                        .setPrecision(precision)
                        .setScale(scale))
                .build();
    }

    static SourceColumn metadata(SourceColumn.Metadata metadata, Term.Type type) {
        return SourceColumn.newBuilder()
                .setMetadata(metadata)
                .setType(Term.Cast.newBuilder().setType(type))
                .build();
    }

    /** Its columns are the key, the tombstone mark and the given ones. */
    static Plans table(SourceColumn... columns) {
        Plans plans = scan(Stream.concat(
                        Stream.of(
                                metadata(SourceColumn.Metadata.KEY_BYTES, Term.Type.TEXT),
                                metadata(SourceColumn.Metadata.TOMBSTONE, Term.Type.BOOLEAN)),
                        Stream.of(columns))
                .toArray(SourceColumn[]::new));
        plans.source.setTable(true);
        return plans.then(plans.alike()
                .setUpdating(true)
                .setLatest(LatestNode.newBuilder().setKey(0).setTombstone(1)));
    }

    static Term literal(Term.Type type, String text) {
        return Term.newBuilder()
                .setLiteral(Term.Literal.newBuilder().setType(type).setText(text))
                .build();
    }

    static Term call(Term.Function function, Term... arguments) {
        return Term.newBuilder()
                .setFunction(function)
                .addAllArguments(List.of(arguments))
                .build();
    }

    /** A column of the last node. */
    Term column(int index) {
        return Term.newBuilder()
                .setInput(Term.Input.newBuilder().setIndex(index).setType(last().getTypes(index)))
                .build();
    }

    Plans eventTime(int column, long lateness) {
        source.setEventTime(column).setLateness(lateness);
        return this;
    }

    Plans select(int... columns) {
        return calc(null, IntStream.of(columns).mapToObj(this::column).toArray(Term[]::new));
    }

    Plans calc(@Nullable Term condition, Term... values) {
        PlanNode.Builder node = PlanNode.newBuilder().setUpdating(last().getUpdating());
        CalcNode.Builder calc = node.getCalcBuilder();
        if (condition != null) {
            calc.setCondition(ExpressionTrees.of(condition));
        }
        for (Term value : values) {
            calc.addValues(ExpressionTrees.of(value));
            node.addTypes(ExpressionTrees.typeOf(value));
        }
        return then(node);
    }

    /** Gives each window's start and end, and its count of rows. */
    Plans countByWindow(int time, long size) {
        PlanNode.Builder node =
                PlanNode.newBuilder().addAllTypes(List.of(Term.Type.TIMESTAMP, Term.Type.TIMESTAMP, Term.Type.INTEGER));
        node.getAggregateBuilder()
                .setWindowing(Windowing.newBuilder()
                        .setKind(Windowing.Kind.TUMBLE)
                        .setTime(time)
                        .setSize(size)
                        .setSlide(size))
                .addCalls(AggregateCall.newBuilder()
                        .setFunction(AggregateCall.Function.COUNT)
                        .setType(Term.Type.INTEGER));
        return then(node);
    }

    Plans keyedBy(Integer... columns) {
        plan.setKey(UniqueKey.newBuilder().addAllColumns(List.of(columns)));
        return this;
    }

    /** A node with the last one's columns. */
    PlanNode.Builder alike() {
        return PlanNode.newBuilder().addAllTypes(last().getTypesList()).setUpdating(last().getUpdating());
    }

    /** Adds a node that reads the last. */
    Plans then(PlanNode.Builder node) {
        return add(node.addInputs(plan.getNodesCount() - 1));
    }

    Plans add(PlanNode.Builder node) {
        plan.addNodes(node);
        return this;
    }

    private PlanNode last() {
        return plan.getNodes(plan.getNodesCount() - 1);
    }

    /** The result's columns are named a, b and so on. */
    Plan build() {
        Plan.Builder built = plan.clone().addSources(source).setUpdating(last().getUpdating());
        for (int i = 0; i < last().getTypesCount(); i++) {
            built.addNames(Character.toString('a' + i));
        }
        return built.build();
    }

    Driver drive() {
        return new Driver(build());
    }
}
