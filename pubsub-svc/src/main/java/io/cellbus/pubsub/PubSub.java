package io.cellbus.pubsub;

import io.cellbus.api.v1.Workspace;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.ReplicaSettings;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.WorkerRunner;
import io.cellbus.pubsub.admission.Admission;
import io.cellbus.pubsub.admission.AdmissionSettings;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.delivery.DeliveryHolds;
import io.cellbus.pubsub.delivery.Dispatchers;
import io.cellbus.pubsub.delivery.ScheduleSweeper;
import io.cellbus.pubsub.log.Holds;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.cellbus.pubsub.schedule.Messages;
import io.cellbus.pubsub.schedule.Schedule;
import io.cellbus.pubsub.tiering.TierSettings;
import io.cellbus.pubsub.tiering.Upkeep;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Puts this replica of the service together, and starts and stops it. */
@Singleton
final class PubSub {
    private static final String FIRST_WORKSPACE = "default";

    private final Catalog catalog;
    private final ObjectStore store;
    private final MeterRegistry metrics;
    private final TierSettings tiers;
    private final AdmissionSettings admission;
    private final Replica<Broker> replica;

    PubSub(Vertx vertx, Config config, Database database, ObjectStore store, Catalog catalog, MeterRegistry metrics) {
        this.catalog = catalog;
        this.store = store;
        this.metrics = metrics;
        this.tiers = TierSettings.of(config);
        this.admission = AdmissionSettings.of(config);
        this.replica = new Replica<>(vertx, database, ReplicaSettings.of(Catalog.SCHEMA, config), this::newBroker);
    }

    private Broker newBroker(Session session) {
        catalog.forget();
        session.onCatalogChange(catalog::forget);
        InstantSource clock = InstantSource.system();
        Journal journal = new Journal(session);
        Logs logs = new Logs(session, catalog, new StoredLog(session, store, tiers.pinTime()), store, clock, metrics);
        Holds holds = new DeliveryHolds(session, journal);
        WorkerRunner workers = new WorkerRunner(session, tiers.interval(), metrics);
        workers.start("schedule", new ScheduleSweeper(workers.sql(), session, journal, tiers.interval(), clock));
        return new Broker(
                logs,
                new Admission(session, admission),
                new Dispatchers(session, journal, logs, catalog, clock, metrics),
                new Messages(logs, new Schedule(session), clock),
                Upkeep.start(session, logs, store, holds, tiers, clock, workers));
    }

    @Produces
    @Singleton
    Replica<Broker> replica() {
        return replica;
    }

    @Produces
    @Singleton
    @Readiness
    HealthCheck readiness() {
        return () ->
                HealthCheckResponse.named("pubsub").status(replica.isReady()).build();
    }

    void start(@Observes @Priority(1) StartupEvent event) {
        try {
            Futures.await(replica.start().compose(started -> createFirstWorkspace()));
        } catch (RuntimeException e) {
            throw new ConfigurationException(Failures.rootMessage(e));
        }
    }

    private Future<?> createFirstWorkspace() {
        Workspace first = Workspace.newBuilder().setName(FIRST_WORKSPACE).build();
        return catalog.store()
                .list(Catalog.WORKSPACE, Catalog.CELL, "", 1)
                .compose(existing -> !existing.isEmpty()
                        ? Future.succeededFuture()
                        : catalog.store()
                                .put(
                                        Catalog.WORKSPACE,
                                        Catalog.CELL,
                                        FIRST_WORKSPACE,
                                        "",
                                        current -> new Draft<>(
                                                current.map(Resource::spec).orElse(first), 0)));
    }

    void stop(@Observes ShutdownEvent event) {
        Futures.await(replica.stop());
    }
}
