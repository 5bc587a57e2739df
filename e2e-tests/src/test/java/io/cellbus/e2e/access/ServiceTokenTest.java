package io.cellbus.e2e.access;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.DirectoryRpcs;
import io.cellbus.api.stored.GrantEntry;
import io.cellbus.api.stored.OidcPrincipal;
import io.cellbus.api.stored.TokenPrincipal;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.IdentifyRequest;
import io.cellbus.api.v1.Identity;
import io.cellbus.api.v1.TokenGrantsRequest;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.jose4j.lang.JoseException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the cell's own services may do, and what they learn from pubsub-svc. */
class ServiceTokenTest extends SharedCellTest {
    private static final Map<String, ?> READER = Map.of("grants", List.of(grant("orders.*", "CONSUME")));

    private Caller service;

    @AutoClose
    Grpc grpc;

    @BeforeEach
    void connect() {
        service = api.as(Service.SERVICE_TOKEN);
        grpc = new Grpc(service);
    }

    @Test
    void aServiceHasEveryGrantAndAdministersNothing() {
        service.createTopic("t", 1);
        service.publishTexts("t", List.of("a"));
        ok(api.put("/secrets/s", Map.of("value", "v")));

        assertThat(service.readTexts("t")).containsExactly("a");
        for (Response reply : List.of(
                service.post("/tokens", READER),
                service.get("/tokens"),
                service.get("/secrets/s"),
                service.put("", "{}"),
                service.delete(""))) {
            refused(reply, Reason.PERMISSION_DENIED);
        }
    }

    @Test
    void notEvenTheCellsAdminMakesAServicesCall() throws InvalidProtocolBufferException {
        try (Grpc asAdmin = new Grpc(admin)) {
            Grpc.refused(
                    () -> asAdmin.call(DirectoryRpcs.IDENTIFY, IdentifyRequest.getDefaultInstance()),
                    Reason.PERMISSION_DENIED);
        }
    }

    @Test
    void aTokensPrincipalOutlivesItsExpiryAndFollowsItsGrants() {
        Caller holder = api.as(ok(api.put("/tokens/t", READER)).path("token").asText());
        TokenPrincipal principal = identify(holder.token()).getPrincipal().getToken();
        assertThat(patternsOf(principal)).containsExactly("orders.*");

        ok(api.put(
                "/tokens/t", Map.of("grants", List.of(grant("a.#", "PUBLISH")), "expireTime", "2020-01-01T00:00:00Z")));

        refused(holder.get("/topics"), Reason.UNAUTHENTICATED);
        assertThat(patternsOf(principal)).containsExactly("a.#");
    }

    @Test
    void aRevokedTokensPrincipalGetsNothingFromItsNamesake() {
        String token = ok(api.put("/tokens/t", READER)).path("token").asText();
        TokenPrincipal principal = identify(token).getPrincipal().getToken();
        assertThat(patternsOf(principal)).isNotEmpty();

        ok(api.delete("/tokens/t"));
        ok(api.put("/tokens/t", READER));

        assertThat(patternsOf(principal)).isEmpty();
        assertThat(identify(token).getRefusal()).contains("revoked");
    }

    @Test
    void aJwtsPrincipalKeepsItsSubjectAndGrants() throws JoseException {
        OidcPrincipal principal = identify(issuer.sign(issuer.claims(api.workspace(), "t")))
                .getPrincipal()
                .getOidc();

        assertThat(principal.getSubject()).isEqualTo("checkout-service");
        assertThat(principal.getWorkspace()).isEqualTo(api.workspace());
        assertThat(principal.getGrantsList())
                .extracting(entry -> Action.forNumber(entry.getAction()) + " " + entry.getTopics())
                .containsExactly("PUBLISH t", "CONSUME t");
    }

    private Identity identify(String token) {
        return grpc.call(
                DirectoryRpcs.IDENTIFY,
                IdentifyRequest.newBuilder().setToken(token).build());
    }

    private List<String> patternsOf(TokenPrincipal principal) {
        TokenGrantsRequest request = TokenGrantsRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setToken(principal)
                .build();
        return grpc.call(DirectoryRpcs.GET_TOKEN_GRANTS, request).getGrantsList().stream()
                .map(GrantEntry::getTopics)
                .toList();
    }
}
