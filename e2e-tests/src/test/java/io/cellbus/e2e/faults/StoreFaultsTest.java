package io.cellbus.e2e.faults;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.ConsumerOptions;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.TcpProxy;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica whose stores fail under it. It reaches its database through a proxy. */
@Tag("slow")
class StoreFaultsTest {
    private static final String MARKER = "Zq7-cut-Here";

    @AutoClose
    static Deployment deployment;

    @AutoClose
    static TcpProxy database;

    static Service service;

    private Caller api;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        deployment = new Deployment(directory);
        database = new TcpProxy(deployment.databasePort());
        service = deployment
                .service()
                .with(Map.of("CELLBUS_DB_URL", "postgresql://127.0.0.1:" + database.port() + "/messages"))
                .start();
    }

    @BeforeEach
    void publish() {
        api = service.admin().newWorkspace();
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", List.of("first"));
    }

    @AfterEach
    void restore() {
        database.restore();
        service.awaitReady();
        await("the topic").until(() -> api.get("/topics/t/messages").statusCode() == 200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailureInMidPublishIsAnErrorAndTheRetryStoresOneCopy(boolean databaseGetsTheWrite) {
        List<?> message = List.of(identified("i", MARKER));
        database.cutAt(MARKER, databaseGetsTheWrite);
        Response reply = api.tryPublish("t", message);
        assertThat(database.isCut()).isTrue();
        refused(reply, Reason.UNAVAILABLE);

        restore();
        boolean committed = api.readTexts("t").contains(MARKER);
        assertThat(stored(reply)).isIn(committed ? List.of("UNKNOWN") : List.of("UNKNOWN", "NO"));
        assertThat(api.publish("t", message).getFirst().offset()).isEqualTo(1);
        assertThat(api.readTexts("t")).containsExactly("first", MARKER);
    }

    @Test
    void theJavaClientRidesOutALostCommitReply() {
        try (Cellbus client = api.client()) {
            database.cutAt(MARKER, true);
            CompletableFuture<Receipt> receipt = client.publisher("t").publish(Message.text(MARKER));
            await("the cut").until(database::isCut);
            restore();
            assertThat(resultOf(receipt).offset()).isEqualTo(1);
        }
        assertThat(api.readTexts("t")).containsExactly("first", MARKER);
    }

    @Test
    void withoutItsDatabaseAReplicaIsLiveButNotReadyAndConfirmsNothing() {
        List<Seen> held = api.take("s", 1);
        database.cut();
        refused(api.call("s", "ack", Map.of("ackIds", Seen.ackIds(held))), Reason.UNAVAILABLE);
        refused(api.tryPublish("t", List.of(text("refused"))), Reason.UNAVAILABLE);
        refused(api.put("/topics/new", "{}"), Reason.UNAVAILABLE);
        await("readiness to fail").until(() -> probe("ready") == 503);
        assertThat(probe("live")).isEqualTo(200);

        restore();
        assertThat(Seen.texts(api.take("s", 1))).containsExactly("first");
        assertThat(api.readTexts("t")).containsExactly("first");
    }

    @Test
    void aClientClosesWhileTheDatabaseIsDown() {
        Cellbus client = api.client();
        Consumer consumer =
                client.consume("s", ConsumerOptions.defaults().withCloseTimeout(Duration.ofSeconds(1)), _ -> {});
        await("the ack").until(() -> api.lag("s") == 0);
        database.cut();
        PublisherOptions options = PublisherOptions.defaults()
                .withCloseTimeout(Duration.ofSeconds(1))
                .withDeliveryTimeout(Duration.ofMinutes(10));
        CompletableFuture<Receipt> receipt = client.publisher("t", options).publish(Message.text("stranded"));

        assertThat(resultOf(Concurrently.start(() -> assertThrows(CellbusException.class, client::close)))
                        .reason())
                .isEqualTo(Reason.CLOSED);
        assertThat(receipt).isCompletedExceptionally();
        assertThat(consumer.done()).isDone();
    }

    @Test
    void whileTheObjectStoreFailsALargePublishIsKeptInTheDatabase() throws IOException {
        String large = Bodies.noiseText(1, Limits.MIB);
        Path away = Files.move(deployment.objects(), deployment.objects().resolveSibling("away"));
        Files.createFile(deployment.objects());
        Response reply;
        try {
            reply = api.tryPublish("t", List.of(text(large)));
        } finally {
            Files.delete(deployment.objects());
            Files.move(away, deployment.objects());
        }
        assertThat(ok(reply).at("/results/0/offset").asLong()).isEqualTo(1);

        service.start();
        assertThat(api.readTexts("t")).containsExactly("first", large);
    }

    /** An open snapshot keeps every old version of a row, so a row that each commit rewrote would slow all down. */
    @Test
    void aSnapshotHeldOpenStopsNothingAndCommitsRewriteNoRow() throws SQLException {
        int rounds = 150;
        long before = rowsRewritten();
        try (Connection snapshot = deployment.connect()) {
            snapshot.setAutoCommit(false);
            snapshot.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            number(snapshot, "SELECT txid_current()");
            for (String n : Bodies.numbers(0, rounds)) {
                api.publish("t", List.of(identified(n, n)));
                api.ack("s", api.take("s", 1));
            }
        }
        assertThat(api.lag("s")).isEqualTo(1);
        // The allowance is for the heartbeats of leases.
        assertThat(rowsRewritten() - before).isLessThan(rounds / 2);
    }

    private long rowsRewritten() throws SQLException {
        // A session reports its counts for certain only when it ends.
        database.cut();
        try (Connection connection = deployment.connect()) {
            String others =
                    "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
            await("the sessions' end").until(() -> number(connection, others) == 0);
            return number(connection, "SELECT sum(n_tup_upd) FROM pg_stat_user_tables");
        } finally {
            restore();
        }
    }

    private static long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    private static int probe(String name) {
        return Caller.anonymous().get(service.url() + "/q/health/" + name).statusCode();
    }
}
