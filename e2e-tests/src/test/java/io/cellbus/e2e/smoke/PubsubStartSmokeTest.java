package io.cellbus.e2e.smoke;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Certificate;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.DirectPath;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Minio;
import io.cellbus.e2e.fixture.Service;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.tiering.TierJourney;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What pubsub-svc sets up as it starts: stores and TLS. Each case has a process of its own. */
class PubsubStartSmokeTest {
    @TempDir
    Path directory;

    @AutoClose
    Deployment deployment;

    @BeforeEach
    void startDatabase() {
        deployment = new Deployment(directory);
    }

    @Test
    void tlsServesRestAndGrpc() throws Exception {
        Certificate tls = Certificate.generate(directory);
        String address = "127.0.0.1:" + Child.freePort();
        Service service = underTest(deployment.service())
                .with(Map.of(
                        "CELLBUS_LISTEN", address,
                        "CELLBUS_TLS_CERTIFICATE", tls.certificate().toString(),
                        "CELLBUS_TLS_KEY", tls.key().toString()))
                .start();
        Caller api = service.admin().newWorkspace();
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());

        Caller remote = api.via("https://" + address);
        ok(Certificate.trusting(tls.certificate(), remote).get(remote.urlOf("/topics/t")));
        try (Grpc grpc = new Grpc(remote, tls.certificate())) {
            PubsubSmokeTest.publishAndReceive(grpc, api.workspace());
        }
        assertThat(service.process().loggedErrors()).isEmpty();
    }

    @Test
    void theDirectoryStoreSurvivesARestart() {
        DirectPath.requireAcrossRestart(underTest(deployment.service()).start(), deployment.objects());
    }

    @Test
    void minioTakesEveryTier() throws Exception {
        try (Minio minio = new Minio(directory.resolve("minio"))) {
            TierJourney.require(underTest(deployment.service(minio.settings())), minio.bucketDirectory());
        }
    }

    private Service underTest(Service service) {
        return SharedCellTest.APART
                ? service
                : service.fromBinary(
                        Cell.LAUNCHER, "up", "--data", directory.resolve("cell").toString());
    }
}
