package io.cellbus.sql.binding;

import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.shape.Shape;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** An expression with what its type does not say: the declared parts of JSON, and which column of a stream it is. */
record Value(RexNode rex, @Nullable Shape shape, Role role) {
    enum Role {
        NONE,
        EVENT_TIME,
        /** The next column is its text. */
        PAYLOAD
    }

    static Value of(RexNode rex) {
        return new Value(rex, null, Role.NONE);
    }

    Term.Type type() {
        return Calls.typeOf(rex);
    }

    /** Of a copy in another row, where the payload's text does not follow it. */
    Value movedTo(RexNode other) {
        return new Value(other, shape, role == Role.PAYLOAD ? Role.NONE : role);
    }
}
