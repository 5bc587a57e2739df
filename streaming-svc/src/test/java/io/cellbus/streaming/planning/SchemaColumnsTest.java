package io.cellbus.streaming.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.cellbus.api.v1.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaColumnsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type': ['null', 'integer']}                             | BIGINT
            {'anyOf': [{'type': 'integer'}, {'type': 'number'}]}      | DECIMAL
            {'oneOf': [{'type': 'null'}, {'$ref': '#/$defs/a%20day'}]} | DATE
            {'enum': ['a', null]}                                     | VARCHAR
            {'enum': ['a', 1]}                                        | JSON
            {'type': ['string', 'integer']}                           | JSON
            {'anyOf': [{'type': 'integer'}, true]}                    | JSON
            {'$ref': '#/properties/p'}                                | JSON
            {'$ref': '#/$defs/missing'}                               | JSON
            {'type': 'array', 'items': {'type': 'string'}}            | JSON
            """)
    void aPropertyHasAScalarTypeOnlyIfAllItsValuesFit(String property, String type) {
        assertThat(columnsOf("{'properties': {'p': " + property
                        + "}, '$defs': {'a day': {'type': 'string', 'format': 'date'}}}"))
                .containsExactly("p " + type);
    }

    @Test
    void propertiesAreGatheredFromTheSchemasParts() {
        assertThat(columnsOf("""
                        {'$ref': '#/$defs/base', 'allOf': [{'properties': {'b': {'type': 'boolean'}}}],
                         '$defs': {'base': {'properties': {'a': {'type': 'string'}}}}}""")).containsExactly("a VARCHAR", "b BOOLEAN");
        assertThatThrownBy(() -> columnsOf("{'type': 'array'}")).hasMessageContaining("no properties");
    }

    private static List<String> columnsOf(String definition) {
        Schema schema = Schema.newBuilder()
                .setType(Schema.Type.JSON_SCHEMA)
                .setDefinition(definition.replace('\'', '"'))
                .build();
        return Lists.transform(SchemaColumns.of(schema), column -> column.getName() + " " + column.getType());
    }
}
