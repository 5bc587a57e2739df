package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Protos;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator reads without a token. */
class OperationsTest extends SharedCellTest {
    @ParameterizedTest
    @ValueSource(strings = {"ready", "live"})
    void healthIsUp(String probe) {
        assertThat(ok(open("/q/health/" + probe)).path("status").asText()).isEqualTo("UP");
    }

    @Test
    void openApiDescribesEveryRoute() {
        JsonNode document = ok(open("/q/openapi"));
        assertThat(document.path("openapi").asText()).startsWith("3.");
        List<String> described = document.path("paths")
                .propertyStream()
                .flatMap(path -> path.getValue().propertyStream().map(verb -> shape(verb.getKey(), path.getKey())))
                .toList();
        assertThat(described)
                .containsAll(Protos.methods()
                        .flatMap(method -> Protos.route(method).stream())
                        .map(route -> shape(route.verb(), route.template()))
                        .toList());
        assertThat(document.findValuesAsText("$ref"))
                .isNotEmpty()
                .allSatisfy(reference -> assertThat(
                                document.at(reference.substring(1)).isObject())
                        .as(reference)
                        .isTrue());
    }

    @Test
    void metricsCountMessagesAndHoldNoSecret() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", List.of("warm-up"));
        double before = published();
        api.publishTexts("t", List.of("a", "b", "c"));

        assertThat(published()).isEqualTo(before + 3);
        assertThat(metrics()).contains("jvm_memory_used_bytes").doesNotContain(api.token(), admin.token());
    }

    /** OpenAPI takes paths that differ only in the names of their parameters for one path. */
    private static String shape(String verb, String template) {
        return verb + " " + template.replaceAll("\\{\\w+}", "{}");
    }

    private double published() {
        return metrics()
                .lines()
                .filter(line -> line.startsWith("cellbus_published_messages_total"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private String metrics() {
        return Caller.anonymous()
                .accept("text/plain")
                .get(api.url() + "/q/metrics")
                .asString();
    }

    private Response open(String path) {
        return Caller.anonymous().accept("application/json").get(api.url() + path);
    }
}
