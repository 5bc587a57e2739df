package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Certificate;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.TcpProxy;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** routing-svc in a process of its own, which reaches pubsub-svc over TLS. */
class ServicesApartTest {
    @AutoClose
    static Deployment deployment;

    @AutoClose
    static TcpProxy toPubsub;

    static Service pubsub;
    static Service routing;

    /** The same token, at each service. */
    private Caller api;

    private Caller routes;

    /** Each starts while it cannot reach the other. */
    @BeforeAll
    static void start(@TempDir Path directory) throws IOException, GeneralSecurityException {
        Certificate tls = Certificate.generate(directory);
        int tlsPort = Child.freePort();
        toPubsub = new TcpProxy(tlsPort);
        toPubsub.cut();
        deployment = new Deployment(directory.resolve("data"));
        pubsub = deployment
                .service()
                .with(Map.of(
                        "CELLBUS_LISTEN", "127.0.0.1:" + tlsPort,
                        "CELLBUS_TLS_CERTIFICATE", tls.certificate().toString(),
                        "CELLBUS_TLS_KEY", tls.key().toString()));
        routing = deployment
                .routing(pubsub)
                .with(Map.of(
                        "CELLBUS_SERVICES_PUBSUB_URL", "https://127.0.0.1:" + toPubsub.port(),
                        "CELLBUS_TLS_TRUST", tls.certificate().toString(),
                        // As in the middle of a rotation.
                        "CELLBUS_AUTH_SERVICE_TOKEN", Service.SERVICE_TOKEN + ", " + "next".repeat(8)));
        pubsub.launch();
        routing.start();
        pubsub.awaitReady();
    }

    @BeforeEach
    void createWorkspace() {
        toPubsub.restore();
        api = pubsub.admin().newWorkspace();
        routes = api.via(routing.url());
    }

    @AfterEach
    void logsNoError() {
        assertThat(pubsub.process().loggedErrors()).isEmpty();
        assertThat(routing.process().loggedErrors()).isEmpty();
    }

    @Test
    void aTokenHasTheSameGrantsAsAtPubsub() {
        Caller narrow = routes.as(api.granted("orders.*", "MANAGE").token());
        Map<String, ?> expired = Map.of("grants", List.of(grant("#", "MANAGE")), "expireTime", "2020-01-01T00:00:00Z");

        ok(narrow.put("/exchanges/orders.eu", "{}"));
        ok(routing.admin().in(api.workspace()).get("/exchanges/orders.eu"));
        ok(routes.as("next".repeat(8)).get("/exchanges/orders.eu"));
        refused(narrow.put("/exchanges/payroll", "{}"), Reason.PERMISSION_DENIED);
        refused(routes.in("default").get("/exchanges"), Reason.PERMISSION_DENIED);
        refused(routing.admin().in("unborn").get("/exchanges"), Reason.NOT_FOUND);
        for (String token : List.of(
                "x",
                "cb_x",
                "cbr_x",
                ok(api.post("/tokens", expired)).path("token").asText())) {
            refused(routes.as(token).get("/exchanges"), Reason.UNAUTHENTICATED);
        }
    }

    @Test
    void revokingATokenShutsItOutAndPausesItsBinding() {
        Map<String, ?> everything = Map.of("grants", List.of(grant("#", "PUBLISH", "CONSUME", "MANAGE")));
        Caller holder =
                routes.as(ok(api.put("/tokens/t", everything)).path("token").asText());
        api.createTopic("t", 1);
        ok(holder.put("/exchanges/e", "{}"));
        ok(holder.put("/bindings/b", Map.of("exchange", "e", "pattern", "#", "topic", "t")));
        assertThat(stateOfBinding()).isEqualTo("ACTIVE");

        ok(api.delete("/tokens/t"));

        await("the refusal").until(() -> holder.get("/exchanges").statusCode() == 401);
        await("the pause").until(() -> stateOfBinding().equals("PAUSED"));
    }

    private String stateOfBinding() {
        return ok(routes.get("/bindings/b")).at("/status/state").asText();
    }

    @Test
    void pubsubHasAFilterCompiledByRouting() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("filter", "key = 'b'"));

        api.publish("t", List.of(Bodies.keyed("a", "skipped"), Bodies.keyed("b", "wanted")));

        assertThat(Seen.texts(api.take("s", 1))).containsExactly("wanted");
    }

    @Test
    void withoutPubsubItIsReadyAndSaysWhatItLacks() {
        toPubsub.cut();

        Response reply = routes.put("/exchanges/e", "{}");

        assertThat(refused(reply, Reason.UNAVAILABLE)).contains("pubsub-svc");
        assertThat(stored(reply)).isEqualTo("NO");
        ok(Caller.anonymous().get(routing.url() + "/q/health/ready"));
        toPubsub.restore();
        ok(routes.put("/exchanges/e", "{}"));
    }

    @Test
    void aWorkspaceThatIsMadeAgainHasNoneOfTheOldExchanges() {
        Caller admin = pubsub.admin().in(api.workspace());
        ok(routes.put("/exchanges/e", "{}"));

        ok(admin.delete(""));
        ok(admin.put("", "{}"));

        refused(admin.via(routing.url()).get("/exchanges/e"), Reason.NOT_FOUND);
        assertThat(ok(admin.via(routing.url()).get("/exchanges")).path("exchanges"))
                .isEmpty();
    }

    @Test
    void aDeletedWorkspacesRowsGoUnasked() throws SQLException {
        Caller kept = pubsub.admin().newWorkspace().via(routing.url());
        ok(kept.put("/exchanges/e", "{}"));
        ok(routes.put("/exchanges/e", "{}"));
        assertThat(hasRoutingRows()).isTrue();

        ok(pubsub.admin().in(api.workspace()).delete(""));

        await("the sweep").until(() -> !hasRoutingRows());
        ok(kept.get("/exchanges/e"));
    }

    @Test
    void anotherCellsPubsubCondemnsNothing() throws SQLException {
        Caller admin = routing.admin().in(api.workspace());
        ok(admin.put("/exchanges/e", "{}"));
        String becomeAnotherCell = """
                UPDATE pubsub.resource SET created = created %s interval '1 day', name = reverse(name)
                WHERE id = 1 OR (kind = 'workspace' AND ? IN (name, reverse(name))) RETURNING id
                """;

        assertThat(findsRows(becomeAnotherCell.formatted("+"))).isTrue();
        try {
            assertThat(refused(admin.get("/exchanges/e"), Reason.UNAVAILABLE)).contains("another cell");
        } finally {
            findsRows(becomeAnotherCell.formatted("-"));
        }

        ok(admin.get("/exchanges/e"));
    }

    private boolean hasRoutingRows() throws SQLException {
        return findsRows("SELECT id FROM routing.resource WHERE ? IN (workspace, name)");
    }

    /** The statement's parameter is the test's workspace. */
    private boolean findsRows(String sql) throws SQLException {
        try (Connection database = deployment.connect();
                PreparedStatement statement = database.prepareStatement(sql)) {
            statement.setString(1, api.workspace());
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next();
            }
        }
    }
}
