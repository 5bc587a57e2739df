package io.cellbus.platform.rpc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.grpc.Rpc;
import io.cellbus.platform.auth.Caller;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthProto;
import io.vertx.core.Future;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class GateTest {
    @Test
    void anRpcThatDeclaresNoPermissionCannotBeServed() {
        Endpoint<?, ?> undeclared = Endpoint.unary(
                Rpc.of(
                        HealthProto.getDescriptor().findServiceByName("Health"),
                        "Check",
                        HealthCheckRequest.getDefaultInstance(),
                        HealthCheckResponse.getDefaultInstance()),
                (call, request) -> Future.succeededFuture(HealthCheckResponse.getDefaultInstance()));

        assertThatThrownBy(() -> new Gate(
                        undeclared, token -> Future.succeededFuture(Caller.CELL_ADMIN), InstantSource.system()))
                .hasMessage("grpc.health.v1.Health.Check declares no permission.");
    }
}
