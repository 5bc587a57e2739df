package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowsTest {
    @Test
    void aMessageHasAKeyASubjectAnIdAndHeaders() {
        Message message = Message.text("not JSON")
                .withKey("k")
                .withSubject("eu.paid")
                .withId("7")
                .withHeader("long", "x".repeat(300))
                .withHeader("other", "n")
                .withHeader("n", "12")
                .withHeader("empty", "");

        assertThat(Trials.run("CONCAT(KEY, SUBJECT, ID, @n, @empty, PAYLOAD_TEXT)", message))
                .isEqualTo("'keu.paid712not JSON'");
        assertThat(Trials.run("GREATER(@n, 9)", message)).isEqualTo("TRUE");
        assertThat(Trials.run("GREATER(@other, 9)", message)).isEqualTo("NULL !wrongType");
        assertThat(Trials.run("@N", message)).isEqualTo("NULL");
        assertThat(Trials.run("COALESCE(KEY, SUBJECT, ID, @n)", Message.text("")))
                .isEqualTo("NULL");
    }

    @Test
    void aKeyThatIsNotUtf8IsStillAKey() {
        Message message = Message.json("{}").withKey(ByteString.fromHex("80f061"));

        assertThat(Trials.run("AND(LIKE(TRIM(KEY), '%a'), ENDS_WITH(UPPER(KEY), 'A'))", message))
                .isEqualTo("TRUE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "plain",
                "{\"a\":1",
                "{\"a\":1,}",
                "{\"a\":1}{}",
                "{\"a\":1,\"b\":\"\\x\"}",
                "01",
                "\"",
                "nul"
            })
    void aPayloadThatIsNotJsonCountsOnlyWhereAFieldIsNeeded(String payload) {
        Message message = Message.text(payload).withKey("k");

        assertThat(Trials.run("EQUAL($.a, 1)", message)).isEqualTo("NULL !notJson");
        assertThat(Trials.run("OR(EQUAL($.a, 1), EQUAL(KEY, 'k'))", message)).isEqualTo("TRUE");
    }

    @Test
    void jsonInBytesMustBeUtf8AndMayHaveAByteOrderMark() {
        assertThat(Trials.run("$.a", Message.text("\ufeff{\"a\":1}\r\n"))).isEqualTo("1");
        assertThat(Trials.run("$", Message.bytes(new byte[] {'"', (byte) 0xff, '"'})))
                .isEqualTo("NULL !notJson");
    }

    @Test
    void aTombstoneHasNoPayloadAndNoFault() {
        assertThat(Trials.run("COALESCE($.a, PAYLOAD_TEXT)", Message.tombstone("k")))
                .isEqualTo("NULL");
    }

    @Test
    void aFieldIsReadOnceForAllConditions() {
        BatchBuilder builder = new BatchBuilder(0);
        builder.add(Message.json("{\"a\":1}"));
        RecordReader reader = builder.build(Codec.NONE, Producer.NONE).reader();
        reader.next();
        MessageRows rows = new MessageRows();
        rows.add(reader);
        assertThat(Trials.values(Notation.expression("$.a"), rows, new Faults()))
                .containsExactly("1");

        reader.array()[reader.recordEnd() - 2] = '2';

        assertThat(Trials.values(Notation.expression("ADD($.a, 10)"), rows, new Faults()))
                .containsExactly("11");
        rows.clear();
        rows.add(reader);
        assertThat(Trials.values(Notation.expression("$.a"), rows, new Faults()))
                .containsExactly("2");
    }

    @Test
    void moreFieldsThanAreKeptStillReadRightly() {
        String payload =
                IntStream.range(0, 600).mapToObj(i -> "\"f" + i + "\":" + i).collect(Collectors.joining(",", "{", "}"));
        MessageRows rows = Trials.rows(List.of(Message.json(payload)));

        for (int i = 0; i < 600; i++) {
            assertThat(Trials.values(Notation.expression("ADD($.f1, $.f" + i + ")"), rows, new Faults()))
                    .containsExactly(String.valueOf(i + 1));
        }
    }

    @Test
    void inputColumnsNeedNoMessages() {
        Column counts = new Column(3);
        counts.setLong(0, 7);
        counts.setNull(1);
        counts.setLong(2, Long.MAX_VALUE);
        ColumnRows rows = new ColumnRows();
        rows.resize(3);
        rows.bind(4, counts);
        Faults faults = new Faults();

        assertThat(Trials.values(Notation.expression("MULTIPLY(INTEGER#4, 2)"), rows, faults))
                .containsExactly("14", "NULL", "NULL");
        assertThat(faults.failed()).isEqualTo(1);
    }

    @Test
    void whatIsNoConditionOrOfAnotherFormatIsRefused() {
        Expression valid = Notation.expression("TRUE");

        assertThatThrownBy(() -> Condition.of(Notation.expression("KEY")))
                .hasMessageContaining("must be true or false");
        assertThatThrownBy(() -> Condition.of(valid.toBuilder().setFormat(2).build()))
                .hasMessageContaining("format 2");
        assertThatThrownBy(() -> ExpressionTrees.of(
                        Term.newBuilder().setFunctionValue(999).build()))
                .hasMessageContaining("does not know");
    }
}
