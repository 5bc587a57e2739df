package io.cellbus.platform.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.cellbus.api.Limits;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.platform.Futures;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Replies;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthProto;
import io.smallrye.health.SmallRyeHealthReporter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The standard grpc.health.v1 service. Whatever service is asked about, it reports the process's readiness. */
@Singleton
final class GrpcHealth implements Api {
    private static final long WATCH_INTERVAL_MILLIS = 1000;

    private final Vertx vertx;
    private final SmallRyeHealthReporter reporter;

    GrpcHealth(Vertx vertx, SmallRyeHealthReporter reporter) {
        this.vertx = vertx;
        this.reporter = reporter;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(rpc("Check"), (call, request) -> check())
                        .upTo(Limits.KIB)
                        .withoutToken(),
                Endpoint.streaming(rpc("Watch"), replies -> (call, request) -> {
                            watch(replies, null);
                            return replies.ended();
                        })
                        .upTo(Limits.KIB)
                        .withoutToken());
    }

    private static Rpc<HealthCheckRequest, HealthCheckResponse> rpc(String name) {
        ServiceDescriptor service = HealthProto.getDescriptor().findServiceByName("Health");
        return Rpc.of(service, name, HealthCheckRequest.getDefaultInstance(), HealthCheckResponse.getDefaultInstance());
    }

    private Future<HealthCheckResponse> check() {
        return Futures.here(
                        Future.fromCompletionStage(reporter.getReadinessAsync().subscribeAsCompletionStage()))
                .map(health -> HealthCheckResponse.newBuilder()
                        .setStatus(health.isDown() ? ServingStatus.NOT_SERVING : ServingStatus.SERVING)
                        .build());
    }

    private void watch(Replies<HealthCheckResponse> replies, @Nullable HealthCheckResponse sent) {
        if (replies.ended().isComplete()) {
            return;
        }
        check().onSuccess(health -> {
            if (!health.equals(sent)) {
                replies.send(health);
            }
            vertx.setTimer(WATCH_INTERVAL_MILLIS, again -> watch(replies, health));
        });
    }
}
