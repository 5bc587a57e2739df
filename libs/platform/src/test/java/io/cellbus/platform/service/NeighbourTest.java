package io.cellbus.platform.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.DirectoryRpcs;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Trailers;
import io.cellbus.api.v1.IdentifyRequest;
import io.cellbus.platform.Futures;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerResponse;
import java.util.Map;
import org.eclipse.microprofile.config.Config;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeighbourTest {
    private static final String URL = "cellbus.services.routing.url";

    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void close() {
        Futures.await(vertx.close());
    }

    @ParameterizedTest
    @CsvSource({
        "UNAUTHENTICATED, UNAVAILABLE, cellbus.auth.service-token",
        "UNKNOWN_CALL, UNAVAILABLE, cellbus.services.routing.url",
        "UNAVAILABLE, UNAVAILABLE, routing-svc",
        "INVALID_ARGUMENT, INVALID_ARGUMENT, its own words"
    })
    void troubleBetweenServicesIsNotTheUsersFault(Reason sent, Reason shown, String named) {
        HttpServer server = Futures.await(vertx.createHttpServer()
                .requestHandler(request -> {
                    HttpServerResponse response = request.response().putHeader("content-type", Frames.CONTENT_TYPE);
                    Trailers.writeFailure(response.headers(), sent.because("In its own words."));
                    response.end();
                })
                .listen(0, "127.0.0.1"));

        CellbusException failure = failureOf(routing(Map.of(URL, "http://127.0.0.1:" + server.actualPort())));

        assertThat(failure.reason()).isEqualTo(shown);
        assertThat(failure).hasMessageContaining(named);
    }

    @Test
    void withoutAUrlItNamesTheSetting() {
        assertThat(failureOf(routing(Map.of()))).hasMessageContaining("Set " + URL);
        assertThatThrownBy(() -> routing(Map.of()).required()).hasMessageContaining("Set " + URL);
    }

    @Test
    void aUrlInClearTextOffLoopbackStopsTheStart() {
        assertThatThrownBy(() -> routing(Map.of(URL, "http://routing.invalid:7071")))
                .hasMessageContainingAll(URL, "clear text");
    }

    private Neighbour routing(Map<String, String> settings) {
        Config config = new SmallRyeConfigBuilder().withDefaultValues(settings).build();
        return new Neighbour("routing", config, () -> "token", vertx.getOrCreateContext());
    }

    private static CellbusException failureOf(Neighbour neighbour) {
        return catchThrowableOfType(
                CellbusException.class,
                () -> Futures.await(neighbour.ask(DirectoryRpcs.IDENTIFY, IdentifyRequest.getDefaultInstance())));
    }
}
