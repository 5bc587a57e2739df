package io.cellbus.expr;

import com.google.common.primitives.Longs;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.function.Conversions;
import io.cellbus.expr.function.Folder;
import io.cellbus.expr.function.Functions;
import io.cellbus.expr.json.FieldTree;
import io.cellbus.expr.json.PathOfValue;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Turns stored trees into operations that share one pass over a payload. Raises INVALID_ARGUMENT for a bad tree. */
final class TreeCompiler {
    static final int FORMAT = 1;

    private final FieldTree fields = new FieldTree();
    private final Folder folder = new Folder();
    private final Conversions conversions = new Conversions(folder);
    private final Functions functions = new Functions(conversions);
    private int terms;
    private int termsBesidesLiterals;

    Operation compile(Expression expression) {
        if (expression.getFormat() != FORMAT) {
            throw refusal(
                    "The expression has format " + expression.getFormat() + "; this version reads " + FORMAT + ".");
        }
        return compile(expression.getRoot(), 1);
    }

    Operation compileCondition(Expression expression) {
        Operation value = compile(expression);
        Operation condition = conversions.implicit(value, Term.Type.BOOLEAN);
        if (condition == null) {
            throw refusal("A condition must be true or false, but this is " + value.type() + ".");
        }
        return condition;
    }

    private Operation compile(Term term, int depth) {
        requireWithinLimits(term, depth);
        List<Operation> arguments = new ArrayList<>();
        for (Term argument : term.getArgumentsList()) {
            arguments.add(compile(argument, depth + 1));
        }
        Operation operation = switch (term.getKindCase()) {
            case LITERAL -> literal(term.getLiteral());
            case PATH ->
                arguments.isEmpty()
                        ? new PayloadField(fields, term.getPath())
                        : pathOf(only(arguments), term.getPath());
            case HEADER -> MessageText.header(term.getHeader());
            case PART -> MessageText.of(term.getPart());
            case INPUT -> input(term.getInput());
            case CAST -> conversions.cast(only(arguments), term.getCast());
            case FUNCTION -> functions.build(term.getFunction(), arguments, depth);
            case KIND_NOT_SET -> throw refusal("It has a term that this version does not know.");
        };
        boolean constant = (term.hasFunction() || term.hasPath())
                && !arguments.isEmpty()
                && arguments.stream().allMatch(Constant.class::isInstance);
        // One that fails stays as it is, to count for the rows that need it.
        return constant ? Objects.requireNonNullElse(folder.fold(operation), operation) : operation;
    }

    private void requireWithinLimits(Term term, int depth) {
        if (depth > ExpressionLimits.DEPTH) {
            throw refusal("It is nested more than " + ExpressionLimits.DEPTH + " deep.");
        }
        if (++terms > ExpressionLimits.TERMS) {
            throw refusal("It has more than " + ExpressionLimits.TERMS + " terms.");
        }
        if (!term.hasLiteral() && ++termsBesidesLiterals > ExpressionLimits.TERMS_BESIDES_LITERALS) {
            throw refusal("It has more than " + ExpressionLimits.TERMS_BESIDES_LITERALS + " terms besides literals.");
        }
    }

    private Operation literal(Term.Literal literal) {
        Term.Type type = known(literal.getType());
        if (!literal.hasText()) {
            return Constant.nullOf(type);
        }
        if (type != Term.Type.INTERVAL && type != Term.Type.MONTHS) {
            return conversions.cast(Constant.of(literal.getText()), type);
        }
        Long amount = Longs.tryParse(literal.getText());
        if (amount == null) {
            throw refusal("The interval is out of range.");
        }
        return Constant.of(type, amount);
    }

    private Operation pathOf(Operation value, Term.Path path) {
        Operation json = conversions.implicit(value, Term.Type.JSON);
        if (json == null) {
            throw refusal("Only JSON has fields and elements, but this is " + value.type() + ".");
        }
        return path.getStepsCount() == 0 ? json : new PathOfValue(json, path);
    }

    private static Operation input(Term.Input input) {
        int index = input.getIndex();
        return new Operation(known(input.getType())) {
            @Override
            public Column evaluate(Frame frame, int[] rows, int count) {
                return ((Rows) frame.source()).input(index);
            }
        };
    }

    private static Term.Type known(Term.Type type) {
        if (type == Term.Type.UNRECOGNIZED) {
            throw refusal("It has a type that this version does not know.");
        }
        return type;
    }

    private static Operation only(List<Operation> arguments) {
        if (arguments.size() != 1) {
            throw refusal("A cast or a path takes one argument.");
        }
        return arguments.getFirst();
    }

    private static CellbusException refusal(String cause) {
        return Reason.INVALID_ARGUMENT.because(cause);
    }
}
