package io.cellbus.pubsub.schema.format;

import static io.cellbus.pubsub.schema.format.Definitions.accepts;
import static io.cellbus.pubsub.schema.format.Definitions.brokenField;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonCompatibilityTest {
    private static final List<String> SCALARS = List.of("null", "true", "0", "1", "2", "1.5", "''", "'a'", "'ab'");
    private static final List<String> LEAVES = List.of(
            "true",
            "false",
            "{'type':'integer'}",
            "{'type':'number'}",
            "{'type':['string','null']}",
            "{'minimum':1}",
            "{'exclusiveMinimum':1}",
            "{'type':'integer','maximum':1}",
            "{'enum':[1,'a',null]}",
            "{'const':1}",
            "{'multipleOf':2}",
            "{'minLength':1}",
            "{'type':'string','maxLength':1}",
            "{'pattern':'b'}",
            "{'type':'array','maxItems':1}",
            "{'uniqueItems':true}");
    private static final List<String> BRANCHES = List.of(
            "{'anyOf':[%s,%s]}",
            "{'oneOf':[%s,%s]}",
            "{'allOf':[%s,%s]}",
            "{'not':%s}",
            "{'if':%s,'then':%s}",
            "{'type':'array','items':%s}",
            "{'prefixItems':[%s],'items':%s}",
            "{'prefixItems':[%s,true],'items':%s}",
            "{'type':'object','properties':{'a':%s},'additionalProperties':%s}",
            "{'type':'object','properties':{'a':%s},'required':['a']}",
            "{'type':'object','properties':{'a':%s},'patternProperties':{'b':%s},'additionalProperties':false}");

    private static Definition schema(String text) {
        return Definitions.compile(Schema.Type.JSON_SCHEMA, text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'properties':{'a':{}}} | {'properties':{'a':{},'b':{'type':'string'}},'title':'t'} | ok | ok
            {'properties':{'a':{}}} | {'properties':{'a':{}},'required':['a']} | $.a | ok
            {'properties':{'a':{'type':'integer'}}} | {'properties':{'a':{'type':'number'}}} | ok | $.a
            {'additionalProperties':false} | {'properties':{'b':{}},'additionalProperties':false} | ok | $.b
            {'if':{},'then':{'properties':{'b':{'type':'string'}}}} | {'properties':{'b':{'type':'integer'}}} | $.b | $
            {'const':{'b':'x'}} | {'properties':{'b':{'type':'integer'}}} | $.b | $
            {'additionalProperties':{'type':'string'}} | {'properties':{'b':{'type':'integer'}}} | $.b | $.b
            {'items':{'enum':['x']}} | {'items':{'enum':['x','y']}} | ok | $[]
            {'enum':['x']} | {'type':'string','maxLength':1} | ok | $
            {'minimum':1} | {'exclusiveMinimum':1} | $ | ok
            {'type':'string'} | {'anyOf':[{'type':'null'},{'type':'string'}]} | ok | $
            {'oneOf':[{'type':'object','required':['k'],'properties':{'k':{'const':1}}}]} | {'oneOf':[{'type':'object','required':['k'],'properties':{'k':{'const':1}}},{'type':'object','required':['k'],'properties':{'k':{'const':2}}}]} | ok | $.k
            {'properties':{'n':{'$ref':'#'},'v':{'maximum':1}}} | {'properties':{'n':{'$ref':'#'},'v':{'maximum':2}}} | ok | $.n.v
            {'not':{'$ref':'#/$defs/d'},'$defs':{'d':{'const':1}}} | {'not':{'$ref':'#/$defs/d'},'$defs':{'d':{'const':2}}} | $ | $
            {'not':{'const':1}} | {'not':{'const':1},'description':'d'} | ok | ok
            {'type':'string'} | {'$schema':'http://json-schema.org/draft-07/schema#','type':'string'} | $ | $
            """)
    void aChangeIsJudgedBothWays(String before, String after, String backward, String forward) {
        assertThat(brokenField(schema(before), schema(after))).as("backward").isEqualTo(backward);
        assertThat(brokenField(schema(after), schema(before))).as("forward").isEqualTo(forward);
    }

    @Property(seed = "1", tries = 8)
    void aReaderThatIsCalledCompatibleAcceptsAllThatTheWriterDoes(@ForAll long seed) {
        Random random = new Random(seed);
        List<Region> values = Stream.concat(
                        SCALARS.stream(),
                        SCALARS.stream()
                                .flatMap(value -> Stream.of(
                                                "[%s]", "[%s,1]", "[1,%s]", "{'a':%s}", "{'b':%s}", "{'a':1,'b':%s}")
                                        .map(shape -> shape.formatted(value))))
                .map(Definitions::json)
                .toList();
        List<String> texts =
                Stream.generate(() -> randomSchema(random, 2)).limit(50).toList();
        List<Definition> schemas =
                texts.stream().map(JsonCompatibilityTest::schema).toList();
        List<List<Region>> valid = schemas.stream()
                .map(schema -> values.stream()
                        .filter(value -> accepts(schema, Form.JSON, value))
                        .toList())
                .toList();

        for (int writer = 0; writer < schemas.size(); writer++) {
            for (int reader = 0; reader < schemas.size(); reader++) {
                // The one assumption: nobody sends a property that only the reader declares.
                boolean declaresMore = texts.get(reader).contains("'properties'")
                        && !texts.get(writer).startsWith("{'type'");
                if (!declaresMore
                        && schemas.get(reader).cannotRead(schemas.get(writer)).isEmpty()) {
                    assertThat(valid.get(reader).containsAll(valid.get(writer)))
                            .as("%s reads %s", texts.get(reader), texts.get(writer))
                            .isTrue();
                }
            }
        }
    }

    private static String randomSchema(Random random, int depth) {
        return depth == 0 || random.nextInt(3) == 0
                ? LEAVES.get(random.nextInt(LEAVES.size()))
                : BRANCHES.get(random.nextInt(BRANCHES.size()))
                        .formatted(randomSchema(random, depth - 1), randomSchema(random, depth - 1));
    }

    @Test
    void claimsThatWouldFillTheHeapAreRefused() {
        String choices = String.join(",", Collections.nCopies(15, "{'anyOf':[{'type':'null'},{'type':'null'}]}"));
        Definition writer = schema("{'description':'%s','allOf':[%s]}".formatted("x".repeat(240_000), choices));
        Definition reader = schema("{'allOf':[" + "{},".repeat(20) + "{}]}");

        Definitions.refused(Reason.TOO_LARGE, () -> reader.cannotRead(writer));
    }
}
