package io.cellbus.pubsub.schema.format;

import static io.cellbus.pubsub.schema.format.Definitions.accepts;
import static io.cellbus.pubsub.schema.format.Definitions.json;
import static io.cellbus.pubsub.schema.format.Definitions.refused;
import static io.cellbus.pubsub.schema.format.Definitions.validate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonDefinitionTest {
    private static Definition schema(String text) {
        return Definitions.compile(Schema.Type.JSON_SCHEMA, text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'properties':{'a':{'items':{'type':'integer'}}}}       | {'a':[1,2.0]} | {'a':[1,'x']} | $.a[1]:
            {'required':['a']}                                      | {'a':null} | {} | $.a:
            {'properties':{'a':{}},'additionalProperties':false}    | {'a':1} | {'b':1} | $.b:
            {'anyOf':[{'type':'null'},{'required':['a']}],'type':'object'} | {'a':1} | 5 | $:
            {'$ref':'#/$defs/n','$defs':{'n':{'properties':{'k':{'$ref':'#/$defs/n'},'v':{'type':'string'}}}}} | {'k':{'v':''}} | {'k':{'k':{'v':1}}} | $.k.k.v:
            {'maximum':9007199254740992}                            | 9007199254740992.0 | 9007199254740993 | $:
            {'exclusiveMinimum':0.1}                                | 0.100000000000000000001 | 0.10 | $:
            {'multipleOf':0.01}                                     | 19.99 | 19.990000000000000001 | $:
            {'multipleOf':2}                                        | 1e400 | 9007199254740993 | $:
            {'$schema':'http://json-schema.org/draft-07/schema#','multipleOf':2} | 4 | 9007199254740993 | $:
            {'$schema':'http://json-schema.org/draft-04/schema#','minimum':1,'exclusiveMinimum':true} | 2 | 1 | $:
            {'enum':[{'a':1}]}                                      | {'a':1.0} | {'a':1.00000000000000000001} | $:
            {'const':9007199254740993}                              | 9007199254740993.0 | 9007199254740992 | $:
            {'uniqueItems':true}                                    | [1,'1',1.5] | [{'a':1,'b':2},{'b':2,'a':1.0}] | $:
            {'maxItems':9007199254740991,'items':{'maxLength':4294967296,'type':'string'}} | ['a'] | [1] | $[0]:
            {'minLength':4294967296}                                | 1 | 'a' | $:
            {'id':'from draft 04','type':'string'}                  | 'a' | 1 | $:
            {'pattern':'^[\\\\u00e0-\\\\u00ff]+$'}                  | 'é' | 'é\\n' | $:
            {'type':'string','format':'email','x-note':1}           | 'not checked' | 1 | $:
            {'allOf':[{'properties':{'a':{}}}],'unevaluatedProperties':false} | {'a':1} | {'b':1} | $.b:
            {'properties':{'a':{'type':'integer'}}}                 | {'a':1} | {'a':'x','a':1} | /a is given twice
            """)
    void aViolationNamesItsField(String text, String good, String bad, String named) {
        Definition schema = schema(text);

        validate(schema, Form.JSON, json(good));
        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema, Form.JSON, json(bad))))
                .contains(named);
    }

    @Test
    void textAndBytesMustHoldJson() {
        validate(schema("{}"), Form.BYTES, json("[]"));

        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema("{}"), Form.TEXT, json("1 2"))))
                .contains("JSON");
    }

    @Property(seed = "1", tries = 100)
    void boundsAreExact(
            @ForAll long unscaled,
            @ForAll @IntRange(min = -3, max = 25) int scale,
            @ForAll @IntRange(min = -1, max = 1) int nudge,
            @ForAll @IntRange(max = 30) int places) {
        BigDecimal bound = BigDecimal.valueOf(unscaled, scale);
        Region value = json(bound.add(BigDecimal.valueOf(nudge, places)).toString());
        Map<String, Boolean> expected = Map.of(
                "minimum",
                nudge >= 0,
                "maximum",
                nudge <= 0,
                "exclusiveMinimum",
                nudge > 0,
                "exclusiveMaximum",
                nudge < 0,
                "const",
                nudge == 0);

        expected.forEach((keyword, valid) -> assertThat(
                        accepts(schema("{'%s':%s}".formatted(keyword, bound)), Form.JSON, value))
                .as(keyword)
                .isEqualTo(valid));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type':'object'                                | not valid JSON
            {'properties':{'a':{'type':'text'}}}            | $.properties.a.type
            {'multipleOf':0}                                | $.multipleOf
            {'$schema':'urn:mine'}                          | $schema
            {'properties':{'a':{'$ref':'#/$defs/none'}}}    | none
            {'properties':{'a':{'pattern':'(?=a)b'}}}       | lookaround
            {'pattern':'((a{1000}){1000}){1000}'}           | repeat too much
            {'patternProperties':{'(a{1000})(?i){1000}':{}}} | repeat too much
            {'$ref':'classpath:draft-07/schema'}            | loads no other
            {'$ref':'other.json'}                           | other.json
            """)
    void aBadDefinitionIsExplained(String text, String cause) {
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema(text))).contains(cause);
    }

    @Test
    void nothingIsFetchedOrRead(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("other.json"), "{}");
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (String address : List.of(
                    "http://localhost:" + server.getLocalPort() + "/s",
                    file.toUri().toString())) {
                for (String text : List.of(
                        "{'$ref':'%s'}",
                        "{'items':{'$dynamicRef':'%s'}}",
                        "{'$schema':'%s'}",
                        "{'$id':'%s','items':{'$ref':'sibling'}}")) {
                    assertThatThrownBy(() -> schema(text.formatted(address)), text)
                            .isInstanceOf(CellbusException.class);
                }
            }
            server.setSoTimeout(1);
            assertThrows(SocketTimeoutException.class, server::accept);
        }
    }

    @Test
    void aPatternThatWouldBacktrackForEverIsAnswered() {
        assertThat(accepts(schema("{'pattern':'^(.*a){20}$'}"), Form.JSON, json("'" + "a".repeat(5000) + "!'")))
                .isFalse();
    }

    @Test
    void workThatDoublesWithEachLevelIsCutOff() {
        String levels = IntStream.range(0, 60)
                .mapToObj(n -> "'d%d':{'allOf':[{'$ref':'#/$defs/d%d'},{'$ref':'#/$defs/d%2$d'}]},".formatted(n, n + 1))
                .collect(Collectors.joining());
        Definition schema = schema("{'$ref':'#/$defs/d0','$defs':{" + levels + "'d60':{}}}");

        refused(Reason.TOO_LARGE, () -> validate(schema, Form.JSON, json("1")));
    }

    @Test
    void numbersAndNestingHaveLimits() {
        for (String number : List.of("1e999999999", "1e-99999999999", "9".repeat(2000))) {
            assertThrows(CellbusException.class, () -> validate(schema("{'multipleOf':3}"), Form.JSON, json(number)));
        }
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema("{'not':".repeat(200) + "{}" + "}".repeat(200))))
                .contains("100");
    }

    private static String repeated(int times, String format) {
        return IntStream.range(0, times).mapToObj(format::formatted).collect(Collectors.joining(","));
    }

    @Test
    void aKeywordPaysForAllThatItGoesThrough() {
        String manyNames = "{'items':{'properties':{" + repeated(20_000, "'p%d':{}") + "}}}";
        String manyLengths = "{'allOf':[" + repeated(5000, "{'maxLength':9%05d}") + "]}";

        refused(Reason.TOO_LARGE, () -> validate(schema(manyNames), Form.JSON, json("[" + "{},".repeat(1000) + "{}]")));
        refused(Reason.TOO_LARGE, () -> validate(schema(manyLengths), Form.JSON, json("'" + "€".repeat(10_000) + "'")));
    }

    @Test
    void exponentsCannotFillTheHeap() {
        validate(schema("{}"), Form.JSON, json("[" + "1e999,".repeat(1000) + "0]"));

        refused(Reason.TOO_LARGE, () -> validate(schema("{}"), Form.JSON, json("[" + "1e999,".repeat(100_000) + "0]")));
    }
}
