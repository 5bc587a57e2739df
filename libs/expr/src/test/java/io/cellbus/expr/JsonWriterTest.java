package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class JsonWriterTest {
    private static final long FIRST_TIME = -62_135_596_800_000_000L;
    private static final long YEAR_10001 = 253_433_923_200_000_000L;

    private static String written(Term.Type type, Consumer<Column> setter) {
        Column column = new Column(1);
        setter.accept(column);
        JsonWriter json = new JsonWriter(0);
        json.value(type, column, 0);
        assertThat(json.toByteString().isValidUtf8()).isTrue();
        return json.toByteString().toStringUtf8();
    }

    @Property(tries = 300, seed = "1")
    void decimalsArePlain(@ForAll long unscaled, @ForAll @IntRange(max = Column.MAX_SCALE) int scale) {
        assertThat(written(Term.Type.DECIMAL, column -> column.setExact(0, unscaled, scale)))
                .isEqualTo(BigDecimal.valueOf(unscaled, scale).toPlainString());
    }

    @Property(tries = 300, seed = "1")
    void doublesAreAsACastSpellsThem(@ForAll int unscaled, @ForAll @IntRange(max = 9) int scale) {
        double value = BigDecimal.valueOf(unscaled, scale).doubleValue();

        assertThat(written(Term.Type.DOUBLE, column -> column.setDouble(0, value)))
                .isEqualTo(Double.toString(value));
    }

    @Property(tries = 300, seed = "1")
    void timesAreAsACastSpellsThem(
            @ForAll @LongRange(min = FIRST_TIME, max = YEAR_10001) long micros, @ForAll @IntRange(max = 6) int zeros) {
        long time = Times.floor(micros, (long) Math.pow(10, zeros));

        assertThat(written(Term.Type.TIMESTAMP, column -> column.setLong(0, time)))
                .isEqualTo('"' + Times.format(time) + '"');
    }

    @Property(tries = 300, seed = "1")
    void anyBytesAreAString(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] bytes = ("plain text " + "é\"\\\n\u0001😀".repeat(random.nextInt(2)) + " and more of it")
                .getBytes(StandardCharsets.UTF_8);
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        int start = random.nextInt(bytes.length);
        int end = random.nextInt(start, bytes.length + 1);

        String json = written(Term.Type.TEXT, column -> column.setText(0, bytes, start, end));

        try (JsonParser parser = new JsonFactory().createParser(json)) {
            assertThat(parser.nextTextValue()).isEqualTo(new String(bytes, start, end - start, StandardCharsets.UTF_8));
            assertThat(parser.nextToken()).isNull();
        }
    }

    @Test
    void intervalsAreIso8601() {
        assertThat(written(Term.Type.INTERVAL, column -> column.setLong(0, -90 * Times.MINUTE - 500_000)))
                .isEqualTo("\"-PT1H30M0.5S\"");
        assertThat(LongStream.of(0, 12, 14, -1)
                        .mapToObj(n -> written(Term.Type.MONTHS, column -> column.setLong(0, n))))
                .containsExactly("\"P0M\"", "\"P1Y\"", "\"P1Y2M\"", "\"-P1M\"");
    }
}
