package io.cellbus.flink.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class PrimaryKeyTest {
    private static final RowType ROW = RowType.of(
            new VarCharType(),
            new BigIntType(),
            new DecimalType(10, 2),
            new TimestampType(3),
            new DateType(),
            new BooleanType(),
            new IntType());

    private static GenericRowData row(String text, long number) {
        return GenericRowData.ofKind(
                RowKind.DELETE,
                StringData.fromString(text),
                number,
                DecimalData.fromBigDecimal(new BigDecimal("1.50"), 10, 2),
                TimestampData.fromEpochMillis(1_700_000_000_000L),
                1,
                true,
                7);
    }

    @Test
    void oneColumnIsPlainTextAndSeveralAreAnArray() throws IOException {
        PrimaryKey text = new PrimaryKey(ROW, new int[] {0});

        assertThat(text.of(row("ada", 1))).isEqualTo("ada");
        assertThat(text.of(row("null", 1))).isEqualTo("\"null\"");
        assertThat(text.of(row("", 1))).isEqualTo("\"\"");
        assertThat(new PrimaryKey(ROW, new int[] {0, 1, 2, 3, 4, 5}).of(row("ada", -1)))
                .isEqualTo("[\"ada\",-1,1.5,\"2023-11-14T22:13:20Z\",\"1970-01-02\",true]");
    }

    @Property(tries = 300, seed = "1")
    void aTombstonesKeyGivesItsColumnsBack(@ForAll String text, @ForAll boolean quoted, @ForAll long number)
            throws IOException {
        GenericRowData row = row((quoted ? "\"" : "") + text, number);
        PrimaryKey one = new PrimaryKey(ROW, new int[] {0});
        PrimaryKey all = new PrimaryKey(ROW, new int[] {6, 0, 1, 2, 3, 4, 5});

        assertThat(one.deletionOf(one.of(row)).getString(0)).isEqualTo(row.getString(0));
        assertThat(all.deletionOf(all.of(row))).isEqualTo(row);
    }

    @Test
    void refusesAKeyOfAnotherShape() {
        assertThatThrownBy(() -> new PrimaryKey(ROW, new int[] {1}).deletionOf("ada"))
                .hasMessageContaining("does not fit");
        assertThatThrownBy(() -> new PrimaryKey(ROW, new int[] {0, 1}).deletionOf("[\"ada\"]"))
                .hasMessageContaining("does not fit");
        assertThatThrownBy(() -> new PrimaryKey(RowType.of(new DoubleType()), new int[] {0}))
                .hasMessageContaining("DOUBLE");
    }
}
