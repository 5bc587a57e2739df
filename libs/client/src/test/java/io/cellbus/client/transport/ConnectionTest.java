package io.cellbus.client.transport;

import static io.cellbus.client.transport.FakeCell.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PfxOptions;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectionTest {
    private static final Duration SILENCE = Duration.ofSeconds(1);

    private final Vertx vertx = Vertx.vertx();
    private final FakeCell cell = new FakeCell();
    private final AtomicReference<String> token = new AtomicReference<>("secret");

    @AfterEach
    void stop() {
        await(vertx.close());
        cell.close();
    }

    private Endpoint endpoint(String url, Path trust) {
        return new Endpoint(URI.create(url), token::get, trust, Map.of("x-hop", "1"));
    }

    private Connection connect(String url, Path trust) {
        return new Connection(vertx.getOrCreateContext(), endpoint(url, trust));
    }

    private Connection impatient(int port) {
        return new Connection(vertx.getOrCreateContext(), endpoint("http://127.0.0.1:" + port, null), SILENCE);
    }

    private static Future<Topic> get(Connection connection) {
        return connection.call(TopicRpcs.GET_TOPIC, GetRequest.getDefaultInstance(), Duration.ofMinutes(5));
    }

    private static void echoHeaders(FakeCell server) {
        server.on(
                TopicRpcs.GET_TOPIC,
                (request, call) -> call.reply(Topic.newBuilder()
                        .setName(call.request().getHeader("authorization") + "/"
                                + call.request().getHeader("x-hop"))
                        .build()));
    }

    private static CellbusException assertFails(Future<?> call, Reason reason, Stored stored) {
        CellbusException failure = (CellbusException) await(call.transform(end -> Future.succeededFuture(end.cause())));
        assertThat(failure).isNotNull();
        assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
        assertThat(failure.stored()).isEqualTo(stored);
        return failure;
    }

    @Test
    void aBrokenCallMayHaveBeenStoredAndTheNextReconnects() {
        Connection connection = connect(cell.url(), null);
        cell.on(TopicRpcs.GET_TOPIC, (request, call) -> call.dropConnection());
        assertFails(get(connection), Reason.UNAVAILABLE, Stored.UNKNOWN);

        echoHeaders(cell);
        assertThat(await(get(connection)).getName()).isEqualTo("Bearer secret/1");
    }

    @Test
    void aPeerThatNeverSpeaksGotNothingAndDoesNotBlockItsSuccessor() throws Exception {
        ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Connection connection = impatient(mute.getLocalPort());
        assertFails(get(connection), Reason.UNAVAILABLE, Stored.NO);

        mute.close();
        assertThat(assertFails(get(connection), Reason.UNAVAILABLE, Stored.NO)).hasMessageContaining("refused");
    }

    @Test
    void aFrozenPeerIsNoticed() {
        CompletableFuture<Void> thaw = new CompletableFuture<>();
        cell.on(TopicRpcs.GET_TOPIC, (request, call) -> thaw.join());
        try {
            CellbusException failure = assertFails(
                    get(impatient(cell.port())).recover(this::onlyIfSent), Reason.UNAVAILABLE, Stored.UNKNOWN);
            assertThat(failure).hasMessageContaining("broke");
        } finally {
            thaw.complete(null);
        }
    }

    /** On a busy machine the connection itself may take longer than the short silence. */
    private Future<Topic> onlyIfSent(Throwable failure) {
        return ((CellbusException) failure).stored() == Stored.NO
                ? get(impatient(cell.port())).recover(this::onlyIfSent)
                : Future.failedFuture(failure);
    }

    @Test
    void pingsKeepASlowCallAlive() {
        Duration silence = SILENCE.multipliedBy(2);
        cell.on(
                TopicRpcs.GET_TOPIC,
                (request, call) ->
                        vertx.setTimer(silence.toMillis() + 700, id -> call.reply(Topic.getDefaultInstance())));
        Connection connection = new Connection(vertx.getOrCreateContext(), endpoint(cell.url(), null), silence);
        assertThat(await(get(connection))).isEqualTo(Topic.getDefaultInstance());
    }

    @Test
    void aRefusedTokenIsFinalUnlessItWasRenewedMeanwhile() {
        cell.on(TopicRpcs.GET_TOPIC, (request, call) -> {
            token.set("renewed");
            call.fail(Reason.UNAUTHENTICATED.because("Expired."));
        });
        Connection connection = connect(cell.url(), null);
        assertFails(get(connection), Reason.UNAVAILABLE, Stored.NO);
        assertFails(get(connection), Reason.UNAUTHENTICATED, Stored.NO);
    }

    @Test
    void closeFailsOpenAndLaterCalls() {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        cell.on(TopicRpcs.GET_TOPIC, (request, call) -> arrived.complete(null));
        Connection connection = connect(cell.url(), null);
        Future<Topic> open = get(connection);
        arrived.join();
        await(connection.close());
        assertFails(open, Reason.CLOSED, Stored.UNKNOWN);
        assertFails(get(connection), Reason.CLOSED, Stored.NO);
    }

    @Test
    void clearTextIsForLoopbackOnly() {
        assertThatThrownBy(() -> endpoint("http://cell.invalid:7070", null)).hasMessageContaining("https://");
        assertThatThrownBy(() -> endpoint("localhost:7070", null)).hasMessageContaining("not a cell's URL");
        assertThat(endpoint("http://[::1]:7070", null).secure()).isFalse();
    }

    @Test
    void tlsChecksTheIssuerAndTheHostName(@TempDir Path directory) throws Exception {
        Path keys = directory.resolve("keys.p12");
        Path pem = selfSignedFor127001(keys);
        HttpServerOptions tls = new HttpServerOptions()
                .setSsl(true)
                .setUseAlpn(true)
                .setKeyCertOptions(new PfxOptions().setPath(keys.toString()).setPassword("password"));
        try (FakeCell secure = new FakeCell(tls)) {
            echoHeaders(secure);
            String url = "https://127.0.0.1:" + secure.port();
            assertThat(await(get(connect(url, pem))).getName()).isEqualTo("Bearer secret/1");
            assertThat(assertFails(get(connect(url, null)), Reason.UNAUTHENTICATED, Stored.NO))
                    .hasMessageContaining("failed verification");
            assertFails(get(connect("https://localhost:" + secure.port(), pem)), Reason.UNAUTHENTICATED, Stored.NO);
            assertThatThrownBy(() -> connect(url, keys)).hasMessageContaining("no PEM certificate");
        }
    }

    private static Path selfSignedFor127001(Path keys) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "cell", "-dname", "CN=cell"));
        command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-storepass", "password", "-keystore", keys.toString()));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        byte[] certificate = KeyStore.getInstance(keys.toFile(), "password".toCharArray())
                .getCertificate("cell")
                .getEncoded();
        return Files.writeString(
                keys.resolveSibling("cell.pem"),
                "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate)
                        + "\n-----END CERTIFICATE-----\n");
    }

    @Test
    void appendsOfOneTurnLeaveTogetherInOrderUpToAMebibyte() {
        List<List<Integer>> requests = new CopyOnWriteArrayList<>();
        cell.on(TopicRpcs.APPEND, (request, call) -> {
            requests.add(request.getAppendsList().stream()
                    .map(BatchAppend::getPartition)
                    .toList());
            AppendResponse.Builder response = AppendResponse.newBuilder();
            request.getAppendsList()
                    .forEach(append -> response.addResultsBuilder(0)
                            .setTag(append.getTag())
                            .setFirstOffset(append.getPartition()));
            call.reply(response.build());
        });
        Connection connection = connect(cell.url(), null);
        AppendChannel channel = new AppendChannel(connection, "default");
        ByteString batch = ByteString.copyFrom(new byte[300 * Limits.KIB]);
        Promise<List<AppendResult>> results = Promise.promise();
        connection.context().runOnContext(now -> {
            List<Future<AppendResult>> each = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                each.add(channel.append(BatchAppend.newBuilder().setPartition(i).setBatch(batch)));
            }
            Future.all(each).onComplete(all -> results.complete(all.list()), results::fail);
        });
        assertThat(await(results.future())).map(AppendResult::getFirstOffset).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(requests).containsExactly(List.of(0, 1, 2), List.of(3, 4));
    }
}
