package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The conventions that every collection keeps. */
class ResourcesTest extends SharedCellTest {
    record Kind(String collection, Map<String, ?> body, String field, String newValue) {
        String path(String name) {
            return "/" + collection + "/" + name;
        }
    }

    static final List<Kind> KINDS = List.of(
            new Kind("topics", Map.of(), "retention", "3600s"),
            new Kind("subscriptions", Map.of("topic", "base"), "ackTimeout", "45s"),
            new Kind("tokens", Map.of("grants", List.of(grant("#", "CONSUME"))), "description", "reader"));

    @BeforeEach
    void createBaseTopic() {
        api.createTopic("base", 1);
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void putIsIdempotentAndTakesWhatGetReturns(Kind kind) {
        String etag = ok(api.put(kind.path("r"), kind.body())).path("etag").asText();
        assertThat(etag).isNotEmpty();
        assertThat(ok(api.put(kind.path("r"), kind.body())).path("etag").asText())
                .isEqualTo(etag);

        JsonNode got = ok(api.get(kind.path("r")));
        assertThat(got.at("/status/createTime").asText()).endsWith("Z");
        assertThat(ok(api.put(kind.path("r"), got)).path("etag").asText()).isEqualTo(etag);
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void deletesAtTheSameMomentAllSucceed(Kind kind) {
        IntStream.range(0, 8).forEach(n -> ok(api.put(kind.path("r" + n), kind.body())));

        Concurrently.run(8, n -> ok(api.delete(kind.path("r" + n))));

        assertThat(IntStream.range(0, 8).map(n -> api.get(kind.path("r" + n)).statusCode()))
                .containsOnly(404);
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void aStaleEtagChangesNothing(Kind kind) {
        ok(api.put(kind.path("r"), kind.body()));
        ObjectNode first = (ObjectNode) ok(api.get(kind.path("r")));
        JsonNode second = ok(api.put(kind.path("r"), first.deepCopy().put(kind.field(), kind.newValue())));
        assertThat(second.path("etag")).isNotEqualTo(first.path("etag"));

        refused(api.put(kind.path("r"), first), Reason.ETAG_MISMATCH);
        refused(api.delete(kind.path("r") + "?etag=" + first.path("etag").asText()), Reason.ETAG_MISMATCH);
        assertThat(ok(api.get(kind.path("r"))).path(kind.field()).asText()).isEqualTo(kind.newValue());

        ok(api.delete(kind.path("r") + "?etag=" + second.path("etag").asText()));
        assertThat(refused(api.get(kind.path("r")), Reason.NOT_FOUND)).contains("r");
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void pagesHoldEachResourceOnce(Kind kind) {
        List<String> names =
                Bodies.numbers(0, 7).stream().map(n -> "paged-" + n).toList();
        names.forEach(name -> ok(api.put(kind.path(name), kind.body())));

        List<String> listed = new ArrayList<>();
        String pageToken = "";
        do {
            JsonNode page = ok(api.get("/" + kind.collection() + "?pageSize=3&pageToken=" + pageToken));
            assertThat(page.path(kind.collection())).hasSizeLessThanOrEqualTo(3);
            page.path(kind.collection())
                    .forEach(item -> listed.add(item.path("name").asText()));
            pageToken = page.path("nextPageToken").asText();
        } while (!pageToken.isEmpty());
        assertThat(listed).doesNotHaveDuplicates().containsAll(names);
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void anUnknownFieldIsNamed(Kind kind) {
        assertThat(refused(api.put(kind.path("r"), Map.of("partitons", 3)), Reason.INVALID_ARGUMENT))
                .contains("partitons");
        refused(api.get(kind.path("r")), Reason.NOT_FOUND);
    }

    @Test
    void anEmptyBodyGivesTheDefaults() {
        JsonNode topic = ok(api.put("/topics/t", "{}"));
        assertThat(topic.path("partitions").intValue()).isEqualTo(1);
        assertThat(topic.path("retention").asText()).isEqualTo("604800s");
        assertThat(topic.path("compacted").asText()).isEqualTo("false");
        assertThat(topic.path("dedupWindow").asText()).isEqualTo("600s");

        JsonNode subscription = ok(api.put("/subscriptions/s", Map.of("topic", "t")));
        assertThat(subscription.path("start").asText()).isEqualTo("EARLIEST");
        assertThat(subscription.path("order").asText()).isEqualTo("NONE");
        assertThat(subscription.path("ackTimeout").asText()).isEqualTo("30s");
        assertThat(subscription.path("maxAttempts").intValue()).isEqualTo(5);
        assertThat(subscription.path("deadLetterTopic").asText()).isEqualTo("t:dead:s");
    }

    @Test
    void aSubscriptionsTopicAndOrderCannotChange() {
        api.createTopic("other", 1);
        api.subscribe("s", "base", Map.of());

        refused(api.put("/subscriptions/s", Map.of("topic", "other")), Reason.IMMUTABLE_FIELD);
        refused(api.put("/subscriptions/s", Map.of("topic", "base", "order", "KEY")), Reason.IMMUTABLE_FIELD);
    }

    @Test
    void aTopicMadeAgainKeepsNothingOfTheOldOne() {
        api.subscribe("s", "base", Map.of());
        api.publish("base", List.of(identified("a", "old")));
        JsonNode incarnation = ok(api.get("/topics/base")).at("/status/incarnation");

        ok(api.delete("/topics/base"));
        refused(api.get("/subscriptions/s"), Reason.NOT_FOUND);
        refused(api.tryPublish("base", List.of(identified("b", "lost"))), Reason.NOT_FOUND);

        assertThat(ok(api.put("/topics/base", "{}")).at("/status/incarnation")).isNotEqualTo(incarnation);
        assertThat(api.publish("base", List.of(identified("a", "new")))).containsExactly(new Placed(0, 0, false));
        assertThat(api.readTexts("base")).containsExactly("new");
    }

    @Test
    void aWorkspaceMadeAgainKeepsNoTopicOrToken() {
        Caller owner = admin.in(api.workspace());
        api.publishTexts("base", List.of("old"));
        assertThat(ok(admin.request().get(admin.url() + "/v1/workspaces?pageSize=1000"))
                        .findValuesAsText("name"))
                .contains("default", api.workspace());

        ok(owner.delete(""));
        refused(owner.get(""), Reason.NOT_FOUND);
        refused(owner.put("/topics/t", "{}"), Reason.NOT_FOUND);

        ok(owner.put("", "{}"));
        refused(owner.get("/topics/base"), Reason.NOT_FOUND);
        refused(api.get("/topics"), Reason.UNAUTHENTICATED);
    }

    @Test
    void whatIsMissingIsNamed() {
        assertThat(refused(api.put("/subscriptions/s", Map.of("topic", "absent")), Reason.NOT_FOUND))
                .contains("absent");
        assertThat(refused(api.call("absent", "pull", Map.of()), Reason.NOT_FOUND))
                .contains("absent");
        assertThat(refused(api.get("/topics/absent/messages"), Reason.NOT_FOUND))
                .contains("absent");
        refused(api.get("/no-such-collection"), Reason.UNKNOWN_CALL);
        refused(api.post("/topics/base", "{}"), Reason.METHOD_NOT_ALLOWED);
    }
}
