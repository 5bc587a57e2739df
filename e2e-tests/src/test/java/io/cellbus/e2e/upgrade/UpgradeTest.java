package io.cellbus.e2e.upgrade;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Maps;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.upgrade.StoredCell.Facts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's code opens the cell that {@link StoredCellWriter} once wrote, however long ago that was. */
class UpgradeTest {
    static final Map<String, String> SECRET = Map.of("value", "not a real password");

    @AutoClose
    static Cell cell;

    static Facts facts;
    static Caller api;
    /** As they were read before any test wrote. */
    static Map<String, List<Seen>> messages;

    @BeforeAll
    static void open(@TempDir Path directory) throws IOException {
        Path data = directory.resolve("data");
        cell = new Cell(data, Cell.QUICK_START);
        facts = StoredCell.FORMAT_1.unpack(data, directory.resolve("backup"));
        cell.start();
        api = cell.admin();
        messages = Maps.toMap(facts.messages().keySet(), topic -> StoredCell.messagesOf(api, topic));
    }

    @AfterEach
    void logsNoError() {
        assertThat(cell.process().loggedErrors()).isEmpty();
    }

    @Test
    void everyTierHasItsMessagesAndTheLogGoesOn() {
        assertThat(messages.get("history")).hasSize(21);
        assertThat(facts.messages()).allSatisfy((topic, written) -> {
            if (!topic.equals("states")) {
                assertThat(messages.get(topic)).as(topic).isEqualTo(written);
            }
        });
        assertThat(api.publishTexts("history", List.of("new")))
                .containsExactly(new Placed(0, facts.messages().get("history").size(), false));
    }

    @Test
    void theCompactedTopicHasEachKeysLatestMessage() {
        List<Seen> written = facts.messages().get("states");
        Map<String, Seen> latest = new HashMap<>();
        written.forEach(seen -> latest.put(seen.key(), seen));
        assertThat(messages.get("states")).isSubsetOf(written).containsAll(latest.values());
        assertThat(ok(api.get("/topics/states/latest?key=changing")).findValuesAsText("text"))
                .containsExactly("hot");
        assertThat(ok(api.get("/topics/states/latest?key=first-cold")).findValuesAsText("text"))
                .containsExactly("cold");
        assertThat(ok(api.get("/topics/states/latest?key=deleted")).path("messages"))
                .isEmpty();
    }

    @Test
    void theSubscriptionKnowsItsAcksRetriesAndDeadLetters() {
        assertThat(api.lag("work")).isEqualTo(2);
        List<Seen> left = api.take("work", 2);
        assertThat(left)
                .extracting(Seen::text, Seen::attempt)
                .containsExactlyInAnyOrder(tuple("retried", 2), tuple("waiting", 1));
        api.ack("work", left);
        assertThat(api.readTexts("jobs:dead:work")).containsExactly("dead");
        assertThat(ok(api.call("work", "redrive", Map.of("errorContains", "out of paper")))
                        .path("count")
                        .asInt())
                .isEqualTo(1);
        assertThat(Seen.texts(api.take("work", 1))).containsExactly("dead");
    }

    @Test
    void theGrownTopicKeepsEachKeysOrder() {
        List<Seen> delivered = new ArrayList<>();
        Eventually.await("every message").until(() -> {
            List<Seen> next = api.pull("ordered", 100, "1s");
            delivered.addAll(next);
            if (!next.isEmpty()) {
                api.ack("ordered", next);
            }
            return delivered.size() >= facts.messages().get("grown").size();
        });
        assertThat(delivered.stream()
                        .collect(groupingBy(Seen::key, mapping(Seen::text, toList())))
                        .values())
                .containsOnly(List.of("cold", "warm", "hot"));
        assertThat(delivered).anyMatch(seen -> seen.partition() >= 2);
    }

    @Test
    void scheduledMessagesComeWhenTheyAreDue() {
        Seen late = facts.messages().get("reminders").getFirst();
        boolean bothDue = Instant.parse(late.deliverTime()).isBefore(Instant.now());
        assertThat(Seen.texts(api.take("remind", bothDue ? 2 : 1)))
                .contains("soon")
                .doesNotContain("cancelled");
        assertThat(api.pull("remind")).isEmpty();
        assertThat(api.status("remind").path("scheduled").asInt()).isEqualTo(bothDue ? 0 : 1);
    }

    @Test
    void theSchemaStillGuardsItsTopic() {
        assertThat(refused(api.tryPublish("orders", List.of(Map.of("json", Map.of()))), Reason.SCHEMA_VIOLATION))
                .contains("total");
        api.publish("orders", List.of(Map.of("json", Map.of("total", 2))));
    }

    @Test
    void aServiceThatTheCellLackedWorksInItsWorkspace() {
        api.createTopic("routed", 1);
        api.createExchangeInto("e", "routed");

        api.requireRouted("e", "new", "routed");
    }

    @Test
    void theTokenHasItsGrantAndTheSecretItsValue() {
        ok(api.as(facts.token()).get("/topics/history/messages?limit=1"));
        refused(api.as(facts.token()).get("/topics/jobs/messages"), Reason.PERMISSION_DENIED);
        assertThat(ok(api.put("/secrets/payments", SECRET)).path("etag").asText())
                .as("the etag, given the same value")
                .isEqualTo(facts.secretEtag());
    }
}
