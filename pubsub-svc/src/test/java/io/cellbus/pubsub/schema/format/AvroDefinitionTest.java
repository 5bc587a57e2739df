package io.cellbus.pubsub.schema.format;

import static io.cellbus.pubsub.schema.format.Definitions.accepts;
import static io.cellbus.pubsub.schema.format.Definitions.amid;
import static io.cellbus.pubsub.schema.format.Definitions.brokenField;
import static io.cellbus.pubsub.schema.format.Definitions.hex;
import static io.cellbus.pubsub.schema.format.Definitions.refused;
import static io.cellbus.pubsub.schema.format.Definitions.validate;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroDefinitionTest {
    private static final String EVERY_TYPE = record("""
            {'name':'a','type':['null','boolean','int','long','float','double','bytes','string']},
            {'name':'b','type':{'type':'array','items':{'type':'map','values':{'type':'enum','name':'E','symbols':['X','Y']}}}},
            {'name':'c','type':{'type':'fixed','name':'F','size':3}}""");

    private static String record(String fields) {
        return "{'type':'record','name':'R','fields':[" + fields + "]}";
    }

    private static Definition schema(String text) {
        return Definitions.compile(Schema.Type.AVRO, text);
    }

    @Property(seed = "1", tries = 100)
    void whatAvroWritesPassesButNoPartOfItAndNothingLonger(@ForAll long seed, @ForAll boolean sizedBlocks)
            throws IOException {
        var type = new org.apache.avro.Schema.Parser().parse(EVERY_TYPE.replace('\'', '"'));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Encoder encoder = sizedBlocks
                ? EncoderFactory.get().blockingBinaryEncoder(out, null)
                : EncoderFactory.get().binaryEncoder(out, null);
        new GenericDatumWriter<>(type)
                .write(new RandomData(type, 1, seed).iterator().next(), encoder);
        encoder.flush();
        byte[] datum = out.toByteArray();
        Definition schema = schema(EVERY_TYPE);

        for (int length = 0; length <= datum.length + 1; length++) {
            byte[] part = Arrays.copyOf(datum, length);
            assertThat(accepts(schema, Form.BYTES, amid(part))).isEqualTo(length == datum.length);
            assertThat(accepts(schema, Form.BYTES, Region.of(part))).isEqualTo(length == datum.length);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "10 00 010203, $.a: the union",
        "02 07 00 010203, $.a: a boolean",
        "04 8080808020 00 010203, $.a: the number",
        "0e feffffffffffffff7f, $.a: its length",
        "0e 01, $.a: its length",
        "0e 02ff 00 010203, $.a: the string",
        "00 02 02 0261 04 00 00 010203, $.b[0][0]: the enum",
        "00 01 08 00 00 010203, $.b: a block",
        "00 00 0102, $.c"
    })
    void aViolationNamesItsField(String payload, String named) {
        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema(EVERY_TYPE), Form.BYTES, hex(payload))))
                .startsWith(named);
    }

    @Test
    void endlessPayloadsAndSchemasAreCutOff() {
        refused(
                Reason.TOO_LARGE,
                () -> validate(schema("{'type':'array','items':'null'}"), Form.BYTES, hex("feffffffffffffff7f 00")));
        refused(Reason.TOO_LARGE, () -> validate(schema(record("{'name':'r','type':'R'}")), Form.BYTES, hex("00")));
        String doubling = IntStream.range(1, 40)
                .mapToObj(n ->
                        ",{'type':'record','name':'R%d','fields':[{'name':'a','type':'R%d'},{'name':'b','type':'R%2$d'}]}"
                                .formatted(n, n - 1))
                .collect(Collectors.joining("", "[{'type':'record','name':'R0','fields':[]}", "]"));
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema(doubling))).contains("types");
    }

    @Test
    void aBadDefinitionIsExplained() {
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema(record("{'name':'a','type':'Nope'}"))))
                .contains("Nope");
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema(record("{'name':'a','type':'int','default':'x'}"))))
                .contains("default");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'name':'a','type':'int'} | {'name':'a','type':'int'},{'name':'b','type':'int','default':0} | ok | ok
            {'name':'a','type':'int'} | {'name':'a','type':'int'},{'name':'b','type':'int'} | $.b | ok
            {'name':'a','type':{'type':'array','items':'int'}} | {'name':'a','type':{'type':'array','items':'long'}} | ok | $.a
            {'name':'a','type':'string'} | {'name':'a','type':['null','string']} | ok | $.a
            {'name':'a','type':'int'} | {'name':'b','aliases':['a'],'type':'int'} | ok | $.a
            {'name':'n','type':['null','R']} | {'name':'n','type':['null','R'],'doc':'d'} | ok | ok
            {'name':'o','type':['null',{'type':'record','name':'O','fields':[]}]} | {'name':'o','type':['null',{'type':'record','name':'O','fields':[{'name':'x','type':'int'}]}]} | $.o.x | ok
            {'name':'a','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}} | {'name':'a','type':['null',{'type':'bytes','logicalType':'decimal','precision':9,'scale':3}]} | $.a | $.a
            {'name':'a','type':{'type':'long','logicalType':'timestamp-millis'}} | {'name':'a','type':{'type':'long','logicalType':'timestamp-micros'}} | $.a | $.a
            """)
    void aChangeIsJudgedBothWays(String before, String after, String backward, String forward) {
        assertThat(brokenField(schema(record(before)), schema(record(after)))).isEqualTo(backward);
        assertThat(brokenField(schema(record(after)), schema(record(before)))).isEqualTo(forward);
    }

    @Test
    void largeUnionsAreCompared() {
        String branches = IntStream.range(0, 5000)
                .mapToObj("{'type':'fixed','name':'F%d','size':1}"::formatted)
                .collect(Collectors.joining(","));

        assertThat(brokenField(schema("[" + branches + "]"), schema("[" + branches + ",'null']")))
                .isEqualTo("ok");
        assertThat(brokenField(schema("[" + branches + ",'null']"), schema("[" + branches + "]")))
                .isEqualTo("$");
    }

    @Test
    void theVerdictsAreThoseOfTheLibrary() {
        List<String> types = Stream.of(
                        "'null'",
                        "'int'",
                        "'long'",
                        "'double'",
                        "'string'",
                        "'bytes'",
                        "{'type':'fixed','name':'F','size':1}",
                        "{'type':'fixed','name':'F','size':2}",
                        "{'type':'enum','name':'E','symbols':['X']}",
                        "{'type':'enum','name':'E','symbols':['X','Y']}",
                        "{'type':'enum','name':'G','aliases':['E'],'symbols':['X'],'default':'X'}",
                        "{'type':'array','items':'int'}",
                        "{'type':'array','items':'long'}",
                        "{'type':'map','values':'int'}",
                        record(""),
                        record("{'name':'a','type':'int'}"),
                        record("{'name':'a','type':['R','long']}"),
                        record("{'name':'b','aliases':['a'],'type':'long','default':0}"),
                        "{'type':'record','name':'other.R','fields':[]}",
                        "{'type':'record','name':'S','fields':[]}",
                        "{'type':'record','name':'S','aliases':['R'],'fields':[]}")
                .flatMap(type -> Stream.of(type, "[" + type + "]", "['float'," + type + "]"))
                .map(type -> type.replace('\'', '"'))
                .toList();

        for (String writer : types) {
            for (String reader : types) {
                var verdict = SchemaCompatibility.checkReaderWriterCompatibility(
                        new org.apache.avro.Schema.Parser().parse(reader),
                        new org.apache.avro.Schema.Parser().parse(writer));
                assertThat(schema(reader).cannotRead(schema(writer)).isEmpty())
                        .as("%s read as %s", writer, reader)
                        .isEqualTo(verdict.getResult().getIncompatibilities().isEmpty());
            }
        }
    }
}
