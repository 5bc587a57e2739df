package io.cellbus.expr;

import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;

/** For the makers of trees. Each method raises INVALID_ARGUMENT, with the cause, for a tree that cannot be evaluated. */
public final class ExpressionTrees {
    private ExpressionTrees() {}

    public static Expression of(Term root) {
        typeOf(root);
        return unchecked(root);
    }

    public static Term.Type typeOf(Term term) {
        return new TreeCompiler().compile(unchecked(term)).type();
    }

    private static Expression unchecked(Term root) {
        return Expression.newBuilder()
                .setFormat(TreeCompiler.FORMAT)
                .setRoot(root)
                .build();
    }
}
