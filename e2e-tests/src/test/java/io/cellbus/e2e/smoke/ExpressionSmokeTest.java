package io.cellbus.e2e.smoke;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.CellbusException;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.sql.SqlConditions;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any path through Calcite may need reflection, so routing-svc compiles every case of libs/sql. */
class ExpressionSmokeTest extends SharedCellTest {
    private static final Path CASES = Child.PROJECT.resolve("libs/sql/src/test/resources/cases");

    @Test
    void eachCaseCompilesOrIsRefusedAsOnThisJvm() throws IOException {
        List<String> conditions = conditions();
        assertThat(conditions).hasSizeGreaterThan(100);

        SoftAssertions.assertSoftly(softly -> {
            for (String sql : conditions) {
                JsonNode reply = Bodies.parse(routing.post("/expressions/compile", Map.of("condition", sql)));
                softly.assertThat(reply.path(reply.has("tree") ? "tree" : "detail")
                                .asText())
                        .as(sql)
                        .endsWith(treeOrRefusal(sql));
            }
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "payload.price + 0.2 = 0.3 AND payload.n = 9007199254740993 AND SQRT(payload.price) < 1",
                "UPPER(payload.city) = 'КИЇВ' AND payload.city ILIKE 'к_ї%' AND headers['region'] IN ('eu', 'us')",
                "REGEXP_REPLACE(payload.city, '\\p{Lu}', '') = 'иїв' AND key SIMILAR TO '[a-z]+'",
                "payload.ts + INTERVAL '1' DAY > DATE '2024-03-01' AND EXTRACT(WEEK FROM payload.ts) = 9",
                "ARRAY_CONTAINS(payload.tags, 'a') AND CAST(payload.tags[2] AS VARCHAR) = '1' AND payload.none IS NULL"
            })
    void bothServicesEvaluate(String condition) {
        Map<String, ?> message = Map.of(
                "key", "abc",
                "headers", Map.of("region", "eu"),
                "json",
                        Map.of(
                                "price",
                                0.1,
                                "n",
                                9007199254740993L,
                                "city",
                                "Київ",
                                "ts",
                                "2024-02-29T10:00:00+02:00",
                                "tags",
                                List.of("a", 1)));
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("filter", condition));
        ok(routing.put("/exchanges/e", Map.of("type", "FANOUT")));
        ok(routing.put("/bindings/b", Map.of("exchange", "e", "topic", "t", "filter", condition)));

        api.publishTexts("t", List.of("skipped"));
        ok(api.post("/exchanges/e/messages", Map.of("messages", List.of(Bodies.text("unroutable"), message))));

        assertThat(api.take("s", 1)).extracting(Seen::key).containsExactly("abc");
        assertThat(api.count("t")).isEqualTo(2);
    }

    private static List<String> conditions() throws IOException {
        List<String> conditions = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(CASES)) {
            for (Path file : files) {
                Files.readAllLines(file).stream()
                        .filter(line -> !line.isBlank() && !line.startsWith("#") && !line.startsWith("@"))
                        .forEach(line -> conditions.add(line.replaceFirst("\\s*==>.*", "")));
            }
        }
        return conditions;
    }

    private static String treeOrRefusal(String sql) {
        try {
            return Base64.getEncoder().encodeToString(SqlConditions.compile(sql).toByteArray());
        } catch (CellbusException refusal) {
            return refusal.problem().getDetail();
        }
    }
}
