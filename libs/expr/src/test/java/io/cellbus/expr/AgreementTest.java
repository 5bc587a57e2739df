package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.stored.Expression;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The evaluator against the reference, on rows that many expressions and batches share. */
class AgreementTest {
    private final MessageRows rows = new MessageRows();

    @Property(seed = "1", tries = 200)
    void conditionsSelectTheSameRowsAndCountTheSameFaults(@ForAll long seed) {
        Samples samples = new Samples(seed);
        List<String> payloads = load(samples);
        for (int trial = 0; trial < 8; trial++) {
            String source = "AND(" + samples.condition(3) + ")";
            Expression expression = Notation.expression(source);
            int[] selection = IntStream.range(0, rows.size())
                    .filter(row -> samples.below(4) > 0)
                    .toArray();
            List<Integer> expected = new ArrayList<>();
            List<String> expectedFaults = new ArrayList<>();
            for (int row : selection) {
                Reference reference = new Reference(payloads.get(row));
                if (Boolean.TRUE.equals(reference.value(expression.getRoot()))) {
                    expected.add(row);
                }
                expectedFaults.addAll(reference.faults());
            }

            Faults faults = new Faults();
            int kept = Condition.of(expression).select(rows, selection, selection.length, faults);

            assertThat(IntStream.of(selection).limit(kept).boxed().toList())
                    .as(source)
                    .isEqualTo(expected);
            assertThat(faults.wrongType()).as(source).isEqualTo(Collections.frequency(expectedFaults, "wrongType"));
            assertThat(faults.failed()).as(source).isEqualTo(Collections.frequency(expectedFaults, "failed"));
            assertThat(faults.notJson()).isZero();
        }
    }

    @Property(seed = "2", tries = 200)
    void fieldsAndArithmeticGiveTheSameValues(@ForAll long seed) {
        Samples samples = new Samples(seed);
        List<String> payloads = load(samples);
        List<String> sources = IntStream.range(0, 1 + samples.below(10))
                .mapToObj(i -> samples.below(2) == 0 ? samples.path() : samples.number(2))
                .toList();
        List<Expression> expressions =
                sources.stream().map(Notation::expression).toList();
        List<Column> results =
                sources.stream().map(source -> new Column(rows.size())).toList();

        Projection.of(expressions).evaluate(rows, Trials.all(rows), rows.size(), results, new Faults());

        for (int row = 0; row < rows.size(); row++) {
            Reference reference = new Reference(payloads.get(row));
            for (int i = 0; i < sources.size(); i++) {
                assertThat(value(results.get(i), row))
                        .as("%s of %s", sources.get(i), payloads.get(row))
                        .isEqualTo(reference.value(expressions.get(i).getRoot()));
            }
        }
    }

    private List<String> load(Samples samples) {
        List<String> payloads =
                Stream.generate(samples::payload).limit(1 + samples.below(20)).toList();
        Trials.fill(
                rows,
                payloads.stream()
                        .map(payload ->
                                Message.of(samples.pick(List.of(Form.values())), ByteString.copyFromUtf8(payload)))
                        .toList());
        return payloads;
    }

    private static Object value(Column column, int row) {
        return switch (column.kind(row)) {
            case Kind.NULL -> null;
            case Kind.FALSE, Kind.TRUE -> column.isTrue(row);
            case Kind.EXACT, Kind.BIG -> column.getDecimal(row);
            case Kind.TEXT -> column.getString(row);
            default -> Reference.parse(column.getString(row));
        };
    }
}
