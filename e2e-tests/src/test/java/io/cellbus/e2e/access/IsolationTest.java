package io.cellbus.e2e.access;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Protos;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.grpc.StatusRuntimeException;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** No call crosses a workspace. Two of them each have a resource of each kind named "x". */
class IsolationTest extends SharedCellTest {
    private Caller other;

    @BeforeEach
    void fillBoth() {
        other = admin.newWorkspace();
        for (Caller caller : List.of(api, other)) {
            caller.createTopic("x", 1);
            caller.subscribe("x", "x", Map.of());
            caller.createExchangeInto("x", "x");
            ok(caller.put("/tokens/x", Map.of("grants", List.of(grant("x", "CONSUME")))));
            assertThat(caller.publish("x", List.of(identified("same-id", caller.workspace()))))
                    .containsExactly(new Placed(0, 0, false));
        }
    }

    @AfterEach
    void theOtherWorkspaceIsUntouched() {
        assertThat(other.readTexts("x")).containsExactly(other.workspace());
        assertThat(other.lag("x")).isEqualTo(1);
        ok(other.get("/tokens/x"));
        ok(other.get("/bindings/x"));
    }

    @TestFactory
    Stream<DynamicTest> everyCallNeedsAToken() {
        return everyCall(other.as(null), Reason.UNAUTHENTICATED);
    }

    @TestFactory
    Stream<DynamicTest> everyCallRefusesAnotherWorkspacesToken() {
        return everyCall(other.as(api.token()), Reason.PERMISSION_DENIED);
    }

    private Stream<DynamicTest> everyCall(Caller caller, Reason reason) {
        return Protos.methods()
                .map(method -> dynamicTest(method.getName(), () -> {
                    try (Grpc grpc = new Grpc(caller)) {
                        Grpc.refused(() -> grpc.open(dynamic(method)).ask(aimedAtOther(method.getInputType())), reason);
                    }
                    Protos.route(method).ifPresent(route -> refused(overRest(caller, route), reason));
                }));
    }

    private static Rpc<DynamicMessage, DynamicMessage> dynamic(MethodDescriptor method) {
        return new Rpc<>(
                method,
                DynamicMessage.getDefaultInstance(method.getInputType()),
                DynamicMessage.getDefaultInstance(method.getOutputType()));
    }

    private DynamicMessage aimedAtOther(Descriptor type) {
        DynamicMessage.Builder request = DynamicMessage.newBuilder(type);
        for (FieldDescriptor field : type.getFields()) {
            switch (field.getName()) {
                case "workspace" -> request.setField(field, other.workspace());
                case "name", "topic", "subscription", "exchange" -> request.setField(field, "x");
                case "pull" -> request.setField(field, aimedAtOther(field.getMessageType()));
                default -> {}
            }
        }
        return request.build();
    }

    private Response overRest(Caller caller, Protos.Route route) {
        String path = route.template().replace("{workspace}", other.workspace()).replaceAll("\\{\\w+}", "x");
        var request = route.hasBody()
                ? caller.request().contentType("application/json").body("{}")
                : caller.request();
        return request.request(route.verb(), caller.url() + path);
    }

    @Test
    void theSameNamesAreDifferentThings() {
        api.ack("x", api.take("x", 1));
        assertThat(api.readTexts("x")).containsExactly(api.workspace());
        ok(api.delete("/topics/x"));
        ok(api.delete("/tokens/x"));
        assertThat(texts(other.pull("x"))).containsExactly(other.workspace());
    }

    @Test
    void anExchangeRoutesWithinItsWorkspace() {
        api.requireRouted("x", "routed", "x");

        ok(api.delete("/exchanges/x"));

        assertThat(ok(api.get("/bindings")).path("bindings")).isEmpty();
    }

    @Test
    void anAckIdSettlesNothingInAnotherWorkspace() {
        List<Seen> theirs = other.take("x", 1);
        api.take("x", 1);
        Response reply = api.call("x", "ack", Map.of("ackIds", Seen.ackIds(theirs)));
        if (reply.statusCode() == 200) {
            assertThat(reply.jsonPath().getList("expiredAckIds")).isEqualTo(Seen.ackIds(theirs));
        } else {
            refused(reply, Reason.INVALID_ARGUMENT);
        }
        assertThat(api.lag("x")).isEqualTo(1);
    }

    @Test
    void aBodyOrQueryCannotOverrideThePath() {
        Map<String, ?> publish =
                Map.of("workspace", other.workspace(), "messages", List.of(identified("new", "stray")));
        assertThat(api.post("/topics/x/messages", publish).statusCode()).isLessThan(500);
        assertThat(api.call("x", "seek", Map.of("workspace", other.workspace(), "to", "LATEST"))
                        .statusCode())
                .isLessThan(500);
        assertThat(api.get("/topics/x/messages?workspace=" + other.workspace()).asString())
                .doesNotContain("\"text\":\"" + other.workspace() + "\"");
    }

    @Test
    void aStreamCannotChangeItsWorkspace() throws Exception {
        BatchAppend.Builder batch = Batches.of("x", Codec.NONE, Producer.NONE, Message.text("stray"));
        try (Grpc grpc = new Grpc(api)) {
            var stream = grpc.open(TopicRpcs.APPEND);
            stream.ask(Batches.request(api, batch));
            Grpc.refused(() -> stream.ask(Batches.request(other, batch)), Reason.PERMISSION_DENIED);
        }
    }

    @Test
    void aNestedRequestCannotNameAnotherWorkspace() {
        PullBatchesRequest request = PullBatchesRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setPull(
                        PullRequest.newBuilder().setWorkspace(other.workspace()).setSubscription("x"))
                .build();
        try (Grpc grpc = new Grpc(api)) {
            assertThat(Batches.texts(grpc.call(SubscriptionRpcs.PULL_BATCHES, request)
                            .getDeliveries(0)
                            .getBatch()))
                    .containsExactly(api.workspace());
        } catch (StatusRuntimeException refusal) {
            assertThat(refusal.getStatus().getCode().name()).isIn("PERMISSION_DENIED", "INVALID_ARGUMENT");
        }
        assertThat(other.pull("x")).hasSize(1);
    }
}
