package io.cellbus.cell.resources;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Grant;
import io.cellbus.api.v1.Token;
import java.util.List;
import org.junit.jupiter.api.Test;

class RenderingTest {
    @Test
    void aTableLinesUpAndSpellsOutEscapes() {
        Token token = Token.newBuilder()
                .setName("reader")
                .setDescription("a\u001b[2J\nb")
                .addGrants(Grant.newBuilder().addActions(Action.CONSUME).setTopics("eu.#"))
                .build();
        assertThat(Rendering.table(Kind.named("Token"), List.of(token))).isEqualTo("""
                NAME    GRANTS          EXPIRE_TIME  DESCRIPTION
                reader  (CONSUME eu.#)  -            a\\u001b[2J\\u000ab
                """);
    }

    @Test
    void everyColumnIsAField() {
        for (Kind kind : Kind.ALL) {
            for (String column : Splitter.on(' ').split(kind.columns())) {
                var type = kind.get().method().getOutputType();
                if (column.startsWith("status.")) {
                    type = type.findFieldByName("status").getMessageType();
                }
                assertThat(type.getFields())
                        .extracting(FieldDescriptor::getJsonName)
                        .contains(column.replace("status.", ""));
            }
        }
    }
}
