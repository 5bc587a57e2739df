package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The call that checks a condition. The language itself is tested in libs/sql. */
class CompileTest extends SharedCellTest {
    @Test
    void anyMemberGetsTheTreeAndItsFields() throws IOException {
        JsonNode reply = ok(api.granted("other", "PUBLISH")
                .via(routing.url())
                .post("/expressions/compile", Map.of("condition", "payload.order.total > 1 AND headers['x'] = key")));

        assertThat(reply.get("fields"))
                .map(JsonNode::asText)
                .containsExactly("payload.order.total", "headers['x']", "key");
        assertThat(Expression.parseFrom(reply.get("tree").binaryValue())
                        .getRoot()
                        .getFunction())
                .isEqualTo(Term.Function.AND);
    }

    @Test
    void aBadConditionIsRefusedWithItsPlace() {
        Response reply = routing.post("/expressions/compile", Map.of("condition", "key = 'a'\r\nAND total > 1"));

        assertThat(refused(reply, Reason.INVALID_ARGUMENT)).startsWith("Line 2, column 5: Unknown name total.");
    }
}
