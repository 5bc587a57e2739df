package io.cellbus.sql.shape;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;

/** A declared type. Rows, arrays and maps are JSON at run time, and this says what their parts are read as. */
public sealed interface Shape {
    /** What a value of this shape is evaluated as. */
    RelDataType type();

    record Plain(RelDataType type) implements Shape {}

    record ArrayOf(RelDataType type, Shape element) implements Shape {}

    record MapOf(RelDataType type, Shape value) implements Shape {}

    record RowOf(RelDataType type, List<Member> members) implements Shape {
        /** By its name in any case. One spelled just so comes first. */
        public Optional<Member> member(String name) {
            return members.stream()
                    .filter(member -> member.name().equalsIgnoreCase(name))
                    .min(Comparator.comparing(member -> !member.name().equals(name)));
        }
    }

    record Member(String name, Shape shape) {}
}
