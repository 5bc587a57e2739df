package io.cellbus.sql.binding;

import com.google.common.collect.Lists;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Steps into JSON. A part that was declared has its declared type, and any other is JSON. */
final class Parts {
    private Parts() {}

    static Value field(Binder binder, Value whole, String name, SqlParserPos place) {
        return switch (whole.shape()) {
            case Shape.RowOf row -> {
                Shape.Member member = row.member(name)
                        .orElseThrow(() -> Refusal.at(
                                place,
                                "Unknown field " + Refusal.excerpt(name) + ". The fields are "
                                        + Texts.cut(
                                                String.join(", ", Lists.transform(row.members(), Shape.Member::name)),
                                                200)
                                        + "."));
                yield shaped(binder, step(binder, whole, member.name(), place), member.shape(), place);
            }
            case Shape.MapOf _ -> element(binder, whole, text(binder, name, place), place);
            case Shape.ArrayOf _ ->
                throw Refusal.at(
                        place,
                        "An array has no field " + Refusal.excerpt(name)
                                + ". Take an element, as in [1], or UNNEST it.");
            case null, default -> Value.of(step(binder, whole, name, place));
        };
    }

    static Value element(Binder binder, Value whole, RexNode key, SqlParserPos place) {
        RexNode element = binder.calls().of(Term.Function.ELEMENT, place, whole.rex(), key);
        Shape shape = switch (whole.shape()) {
            case Shape.ArrayOf array -> array.element();
            case Shape.MapOf map -> map.value();
            case Shape.RowOf row
            when key instanceof RexLiteral name && Calls.typeOf(name) == Term.Type.TEXT ->
                row.member(Objects.requireNonNullElse(name.getValueAs(String.class), ""))
                        .map(Shape.Member::shape)
                        .orElse(null);
            case null, default -> null;
        };
        return shaped(binder, element, shape, place);
    }

    static Value shaped(Binder binder, RexNode json, @Nullable Shape shape, SqlParserPos place) {
        boolean stays = shape == null || Types.evaluatedAs(shape.type()) == Term.Type.JSON;
        return stays
                ? new Value(json, shape, Value.Role.NONE)
                : Value.of(
                        binder.calls().cast(json, Objects.requireNonNull(shape).type(), place));
    }

    private static RexNode step(Binder binder, Value whole, String name, SqlParserPos place) {
        binder.allowance().spendOperation(place);
        return binder.calls().of(Operators.FIELD, List.of(whole.rex(), text(binder, name, place)), place);
    }

    private static RexNode text(Binder binder, String text, SqlParserPos place) {
        return binder.calls().literal(SqlLiteral.createCharString(text, place));
    }
}
