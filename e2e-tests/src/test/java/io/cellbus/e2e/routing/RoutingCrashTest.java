package io.cellbus.e2e.routing;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Message;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Service;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** pubsub-svc and two replicas of routing-svc, each a process of its own, are killed while messages flow. */
@Tag("slow")
class RoutingCrashTest {
    private static final int TARGETS = 5;
    private static final Map<String, String> SHORT_LEASE = Map.of("CELLBUS_LEASE_TIME", "2s");

    @Test
    void everyAcknowledgedMessageReachesEachOfItsTopicsOnceAndInOrder(@TempDir Path directory) {
        try (Deployment deployment = new Deployment(directory)) {
            Service pubsub = deployment.service();
            Service first = deployment.routing(pubsub).with(SHORT_LEASE);
            Service second = deployment.routing(pubsub).with(SHORT_LEASE);
            first.launch();
            Caller api = pubsub.start().admin();
            Exchanges exchanges = new Exchanges(api.via(first.awaitReady().url()), api);
            exchanges.create("x", "TOPIC");
            second.launch();
            exchanges.route("x", "#", "all");
            IntStream.range(0, TARGETS).forEach(target -> exchanges.route("x", "s" + target, "t" + target));

            AtomicBoolean stop = new AtomicBoolean();
            CompletableFuture<Integer> published = CompletableFuture.supplyAsync(() -> publishUntil(stop, api));
            second.awaitReady();
            changeBindingsThroughBothAtOnce(exchanges, new Exchanges(api.via(second.url()), api));
            awaitProgress(api);
            first.process().kill();
            awaitProgress(api);
            pubsub.start();
            awaitProgress(api);
            stop.set(true);

            List<String> sent = Bodies.numbers(0, Eventually.resultOf(published));
            JsonNode status = new Exchanges(api.via(second.url()), api).drained("x");
            assertThat(api.readTexts("all")).isEqualTo(sent);
            for (int target = 0; target < TARGETS; target++) {
                int remainder = target;
                assertThat(api.readTexts("t" + target))
                        .isEqualTo(sent.stream()
                                .filter(text -> Integer.parseInt(text) % TARGETS == remainder)
                                .toList());
            }
            assertThat(status.path("delivered").asInt()).isEqualTo(2 * sent.size());
            Eventually.await("the inbox to be let go").until(() -> api.lag("x:exchange:router") == 0);
            Eventually.await("the removed routes to go").until(() -> storedRoutes(deployment) == 1 + TARGETS);
        }
    }

    private static void changeBindingsThroughBothAtOnce(Exchanges one, Exchanges other) {
        CompletableFuture<Void> beside = CompletableFuture.runAsync(() -> bindAndUnbind(one, "a"));
        bindAndUnbind(other, "b");
        Eventually.resultOf(beside);
    }

    private static void bindAndUnbind(Exchanges exchanges, String binding) {
        for (int round = 0; round < 15; round++) {
            exchanges.bind(binding, "x", Map.of("pattern", "s" + round, "topic", "all"));
        }
        ok(exchanges.routing().delete("/bindings/" + binding));
    }

    private static int storedRoutes(Deployment deployment) throws SQLException {
        try (Connection connection = deployment.connect();
                ResultSet count = connection.createStatement().executeQuery("SELECT count(*) FROM routing.route")) {
            count.next();
            return count.getInt(1);
        }
    }

    /** Waits until messages that are published from now on arrive. */
    private static void awaitProgress(Caller api) {
        long taken = api.count("x:exchange:inbox");
        Eventually.await("routing to go on").until(() -> api.count("all") > taken);
    }

    private static int publishUntil(AtomicBoolean stop, Caller api) {
        int count = 0;
        try (Cellbus client = api.client();
                Publisher publisher = client.exchangePublisher("x")) {
            while (!stop.get()) {
                List<Message> messages = Bodies.numbers(count, count + 20).stream()
                        .map(text -> Message.text(text).withSubject("s" + Integer.parseInt(text) % TARGETS))
                        .toList();
                messages.stream().map(publisher::publish).toList().forEach(Eventually::resultOf);
                count += messages.size();
            }
        }
        return count;
    }
}
