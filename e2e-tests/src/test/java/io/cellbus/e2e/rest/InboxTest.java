package io.cellbus.e2e.rest;

import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.ExchangePublishRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** pubsub-svc's side of an exchange, which needs no router. */
class InboxTest extends SharedCellTest {
    private static final String INBOX = ExchangeTopics.inbox("e");
    private static final String ROUTER = ExchangeTopics.router("e");
    private static final String MESSAGES = "/exchanges/e/messages";
    private static final Map<String, ?> ONE = Map.of("messages", List.of(text("a")));

    private AsService router;

    @BeforeEach
    void createInbox() {
        router = AsService.beside(api);
        router.ensure(INBOX);
    }

    @Test
    void everyKindOfPublishGoesToTheInbox() {
        Caller publisher = api.granted("e", "PUBLISH");
        ok(publisher.post(MESSAGES, Map.of("messages", List.of(Map.of("subject", "eu.paid", "text", "a")))));
        ok(publisher.post(MESSAGES, "application/x-ndjson", "\ufeff1\r\n2\r\n"));
        try (Grpc grpc = new Grpc(publisher)) {
            ExchangePublishRequest request = ExchangePublishRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setExchange("e")
                    .addMessages(TopicMessage.newBuilder().setText("b"))
                    .build();
            assertThat(grpc.call(TopicRpcs.PUBLISH_TO_EXCHANGE, request)
                            .getResults(0)
                            .getOffset())
                    .isEqualTo(3);
        }

        assertThat(api.granted("e", "CONSUME").read(INBOX, 0))
                .extracting(Seen::subject)
                .containsExactly("eu.paid", null, null, null);
    }

    @Test
    void errorsSpeakOfTheExchange() {
        assertThat(detailOf(api.post("/exchanges/absent/messages", ONE), Reason.NOT_FOUND))
                .isEqualTo("There is no exchange \"absent\".");
        assertThat(detailOf(api.post("/exchanges/e:x/messages", ONE), Reason.INVALID_ARGUMENT))
                .contains("cannot name an exchange");
        assertThat(detailOf(api.granted("other", "PUBLISH").post(MESSAGES, ONE), Reason.PERMISSION_DENIED))
                .contains("on that exchange");
    }

    @Test
    void onlyTheRouterChangesTheInboxOrUsesItsSubscription() {
        router.caller().subscribe(ROUTER, INBOX, Map.of());
        api.createTopic("t", 1);
        ok(api.post(MESSAGES, ONE));

        for (Caller user : List.of(api, admin.in(api.workspace()))) {
            for (Response reply : List.of(
                    user.put("/topics/" + INBOX, Map.of("hardLimit", true)),
                    user.delete("/topics/" + INBOX),
                    user.put("/subscriptions/" + ROUTER, Map.of("topic", INBOX)),
                    user.call(ROUTER, "seek", Map.of("to", "LATEST")),
                    user.call(ROUTER, "pull", Map.of()),
                    user.call(ROUTER, "redrive", Map.of()),
                    user.delete("/subscriptions/" + ROUTER))) {
                refused(reply, Reason.PERMISSION_DENIED);
            }
        }
        refused(api.put("/subscriptions/s", Map.of("topic", "t", "deadLetterTopic", INBOX)), Reason.INVALID_ARGUMENT);
        refused(api.put("/topics/" + ExchangeTopics.dead("e"), "{}"), Reason.INVALID_ARGUMENT);

        assertThat(api.lag(ROUTER)).isEqualTo(1);
        assertThat(ok(api.get("/topics")).findValuesAsText("name")).containsExactly(INBOX, "t");
        ok(router.caller().call(ROUTER, "seek", Map.of("to", "LATEST")));
        ok(router.caller().delete("/topics/" + INBOX));
    }

    @Test
    void ensuringATopicKeepsAUsersSettings() {
        String dead = ExchangeTopics.dead("e");
        long incarnation = router.ensure(dead).getStatus().getIncarnation();
        api.createTopic(dead, 3);

        Topic again = router.ensure(dead);

        assertThat(again.getPartitions()).isEqualTo(3);
        assertThat(again.getStatus().getIncarnation()).isEqualTo(incarnation);
        refused(api.put("/topics/" + dead, Map.of("partitions", 3, "schema", "s")), Reason.INVALID_ARGUMENT);
    }

    @Test
    void aClosedInboxEndsWhereItSaysWhilePublishesRace() {
        Future<Long> acknowledged = Concurrently.start(() -> {
            long count = 0;
            while (api.post(MESSAGES, ONE).statusCode() == 200) {
                count++;
            }
            return count;
        });
        await("some publishes").until(() -> api.count(INBOX) > 3);

        long end = router.setClosed(INBOX, true);

        assertThat(resultOf(acknowledged)).isEqualTo(end).isEqualTo(api.count(INBOX));
        refused(api.post(MESSAGES, ONE), Reason.NOT_FOUND);
        assertThat(router.setClosed(INBOX, false)).isEqualTo(end);
        ok(api.post(MESSAGES, ONE));
    }

    private static String detailOf(Response reply, Reason reason) {
        refused(reply, reason);
        return reply.jsonPath().getString("detail");
    }
}
