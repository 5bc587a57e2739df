package io.cellbus.e2e.access;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A token's life: issue, change, expiry and revocation. */
class TokensTest extends SharedCellTest {
    private static final List<?> GRANTS = List.of(grant("t", "PUBLISH", "CONSUME"));

    private Caller holder;

    @BeforeEach
    void issue() {
        api.createTopic("t", 1);
        holder = api.as(ok(api.put("/tokens/app", Map.of("grants", GRANTS)))
                .path("token")
                .asText());
    }

    @Test
    void onlyTheExactTokenIsAccepted() {
        ok(holder.get("/topics/t"));
        String token = holder.token();
        for (String wrong : new String[] {
            null, "", "x", "a.b.c", token + "x", token.substring(0, token.length() - 1), admin.token() + "x"
        }) {
            Response reply = holder.as(wrong).get("/topics/t");
            refused(reply, Reason.UNAUTHENTICATED);
            assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
        }
    }

    @Test
    void theSecretIsShownOnceAndSurvivesAChangeOfGrants() {
        JsonNode changed = ok(api.put("/tokens/app", Map.of("grants", List.of(grant("t", "CONSUME")))));
        assertThat(List.of(changed, ok(api.get("/tokens/app")), ok(api.get("/tokens"))))
                .allSatisfy(reply -> assertThat(reply.findValues("token")).isEmpty());

        assertThat(holder.readTexts("t")).isEmpty();
        refused(holder.post("/topics/t/messages", "{\"messages\":[{\"text\":\"a\"}]}"), Reason.PERMISSION_DENIED);
    }

    @Test
    void aTokenExpires() {
        JsonNode issued = ok(api.post("/tokens", Map.of("grants", GRANTS, "ttl", "1s")));
        Caller brief = api.as(issued.path("token").asText());

        Response reply =
                await("the expiry").until(() -> brief.get("/topics/t"), attempt -> attempt.statusCode() != 200);
        assertThat(refused(reply, Reason.UNAUTHENTICATED)).contains("expired");
        assertThat(Instant.now()).isAfterOrEqualTo(issued.path("expireTime").asText());
        assertThat(ok(api.get("/tokens/" + issued.path("name").asText()))
                        .at("/status/expired")
                        .asBoolean())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void revocationOrExpiryEndsCallsAndOpenStreams(boolean revoke) throws Exception {
        api.subscribe("s", "t", Map.of());
        AppendRequest append = Batches.request(holder, Batches.of("t", Codec.NONE, Producer.NONE, Message.text("a")));
        try (Grpc grpc = new Grpc(holder)) {
            var appends = grpc.open(TopicRpcs.APPEND);
            var deliveries = grpc.open(SubscriptionRpcs.RECEIVE);
            appends.ask(append);
            deliveries.ask(ReceiveRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setSubscription("s")
                    .setCreditMessages(10)
                    .build());

            ok(revoke ? api.delete("/tokens/app") : api.put("/tokens/app", Map.of("grants", GRANTS, "ttl", "1s")));
            Grpc.refused(deliveries::awaitEnd, Reason.UNAUTHENTICATED);
            Grpc.refused(() -> appends.ask(append), Reason.UNAUTHENTICATED);
        }
        refused(holder.get("/topics/t"), Reason.UNAUTHENTICATED);
        assertThat(api.count("t")).isEqualTo(1);
    }
}
