package io.cellbus.sql.scalar;

import com.google.common.primitives.Ints;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** The last stage: a row expression to the evaluator's tree. */
public final class RexTranslator {
    private final Function<RexInputRef, Term> columns;

    /** Takes what each column of the row stands for. */
    public RexTranslator(Function<RexInputRef, Term> columns) {
        this.columns = columns;
    }

    /** A column as a value that the evaluator's caller supplies. */
    public static Term input(RexInputRef column) {
        return Term.newBuilder()
                .setInput(Term.Input.newBuilder()
                        .setIndex(column.getIndex())
                        .setType(Types.evaluatedAs(column.getType())))
                .build();
    }

    public Term translate(RexNode node) {
        return switch (node) {
            case RexInputRef column -> columns.apply(column);
            case RexLiteral literal -> literal(literal);
            case RexCall call -> call(call);
            default -> throw new IllegalArgumentException("No term for " + node.getKind());
        };
    }

    private Term call(RexCall call) {
        List<Term> arguments = call.getOperands().stream().map(this::translate).toList();
        Optional<Term.Step> step = step(call, arguments);
        if (step.isPresent()) {
            return into(arguments.getFirst(), step.get());
        }
        Term.Builder term = Term.newBuilder().addAllArguments(arguments);
        if (call.getKind() == SqlKind.CAST) {
            return term.setCast(Types.castTo(call.getType())).build();
        }
        if (call.getKind() == SqlKind.IS_NOT_DISTINCT_FROM) {
            return Term.newBuilder()
                    .setFunction(Term.Function.NOT)
                    .addArguments(term.setFunction(Term.Function.IS_DISTINCT))
                    .build();
        }
        return term.setFunction(Operators.function(call.getOperator())).build();
    }

    private static Optional<Term.Step> step(RexCall call, List<Term> arguments) {
        boolean byDot = call.getOperator().equals(Operators.FIELD);
        if ((!byDot && call.getKind() != SqlKind.ITEM)
                || !arguments.getLast().getLiteral().hasText()) {
            return Optional.empty();
        }
        Term.Literal literal = arguments.getLast().getLiteral();
        Term.Step.Builder step = Term.Step.newBuilder();
        if (literal.getType() == Term.Type.TEXT) {
            return Optional.of(
                    (byDot ? step.setName(literal.getText()) : step.setExactName(literal.getText())).build());
        }
        Integer index = Ints.tryParse(literal.getText());
        if (literal.getType() != Term.Type.INTEGER || index == null || index < 1) {
            throw Reason.INVALID_ARGUMENT.because("An array's elements are numbered from 1, in whole numbers.");
        }
        return Optional.of(step.setIndex(index).build());
    }

    /** Steps join into one path, so that the evaluator finds the field in one pass. */
    private static Term into(Term value, Term.Step step) {
        Term.Builder term =
                value.hasPath() ? value.toBuilder() : Term.newBuilder().addArguments(value);
        term.getPathBuilder().addSteps(step);
        return term.build();
    }

    private static Term literal(RexLiteral literal) {
        Term.Type type = Types.evaluatedAs(literal.getType());
        Term.Literal.Builder built = Term.Literal.newBuilder().setType(type);
        if (!literal.isNull()) {
            built.setText(
                    switch (type) {
                        case TEXT -> Objects.requireNonNull(literal.getValueAs(String.class));
                        case BOOLEAN -> Boolean.toString(literal.isAlwaysTrue());
                        case INTERVAL ->
                            number(literal)
                                    .movePointRight(3)
                                    .toBigIntegerExact()
                                    .toString();
                        default -> number(literal).toPlainString();
                    });
        }
        return Term.newBuilder().setLiteral(built).build();
    }

    private static BigDecimal number(RexLiteral literal) {
        return Objects.requireNonNull(literal.getValueAs(BigDecimal.class));
    }
}
