package io.cellbus.sql.binding;

import io.cellbus.sql.shape.Shape;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.jspecify.annotations.Nullable;

/** How SQL names a field of a row. */
record NamedColumn(
        @Nullable String qualifier,
        String name,
        Access access,
        int index,
        @Nullable Shape shape,
        Value.Role role) {
    enum Access {
        PLAIN,
        /** No * gives it, and it yields to a plain column of the same name. */
        HIDDEN,
        /** Only with its qualifier, since USING has merged it with another. */
        QUALIFIED
    }

    static NamedColumn of(String name, int index, Value value) {
        return new NamedColumn(null, name, Access.PLAIN, index, value.shape(), value.role());
    }

    static NamedColumn of(String name, int index, @Nullable Shape shape) {
        return new NamedColumn(null, name, Access.PLAIN, index, shape, Value.Role.NONE);
    }

    NamedColumn qualifiedBy(@Nullable String other) {
        return new NamedColumn(other, name, access, index, shape, role);
    }

    NamedColumn named(String other) {
        return new NamedColumn(qualifier, other, access, index, shape, role);
    }

    NamedColumn with(Access other) {
        return new NamedColumn(qualifier, name, other, index, shape, role);
    }

    NamedColumn at(int other) {
        return new NamedColumn(qualifier, name, access, other, shape, role);
    }

    Value in(RelDataType row) {
        return new Value(RexInputRef.of(index, row), shape, role);
    }
}
