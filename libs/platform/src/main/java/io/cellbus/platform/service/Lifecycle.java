package io.cellbus.platform.service;

import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Replica;
import io.quarkus.arc.All;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Starts and stops the replicas of the services in this process, which is ready while all of them are. */
@Singleton
@Readiness
public final class Lifecycle implements HealthCheck {
    /** The priority of an observer of the start that needs its replica. */
    public static final int REPLICAS_STARTED = 2;

    private final List<Replica<?>> replicas;

    Lifecycle(@All List<Replica<?>> replicas) {
        this.replicas = replicas;
    }

    /** Waits for a step of the start. If it fails, the process ends with one line that names the cause. */
    public static void require(Future<?> step) {
        try {
            Futures.await(step);
        } catch (RuntimeException e) {
            throw new ConfigurationException(Failures.rootMessage(e));
        }
    }

    void start(@Observes @Priority(REPLICAS_STARTED - 1) StartupEvent event) {
        require(Futures.all(replicas.stream().map(Replica::start).toList()));
    }

    void stop(@Observes ShutdownEvent event) {
        Futures.await(Futures.all(replicas.stream().map(Replica::stop).toList()));
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("database sessions")
                .status(replicas.stream().allMatch(Replica::isReady))
                .build();
    }
}
