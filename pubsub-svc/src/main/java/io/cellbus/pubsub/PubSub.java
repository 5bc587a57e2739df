package io.cellbus.pubsub;

import io.cellbus.api.v1.Workspace;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.Lifecycle;
import io.cellbus.platform.service.ReplicaFactory;
import io.cellbus.platform.worker.WorkerRunner;
import io.cellbus.pubsub.admission.Admission;
import io.cellbus.pubsub.admission.AdmissionSettings;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.delivery.DeliveryHolds;
import io.cellbus.pubsub.delivery.Dispatchers;
import io.cellbus.pubsub.delivery.ScheduleSweeper;
import io.cellbus.pubsub.delivery.Skipper;
import io.cellbus.pubsub.log.Holds;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.cellbus.pubsub.schedule.Messages;
import io.cellbus.pubsub.schedule.Schedule;
import io.cellbus.pubsub.tiering.TierSettings;
import io.cellbus.pubsub.tiering.Upkeep;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Future;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import org.eclipse.microprofile.config.Config;

/** Puts this replica of the service together. */
@Singleton
final class PubSub {
    private static final String FIRST_WORKSPACE = "default";

    private final Catalog catalog;
    private final ObjectStore store;
    private final MeterRegistry metrics;
    private final TierSettings tiers;
    private final AdmissionSettings admission;

    PubSub(Config config, ObjectStore store, Catalog catalog, MeterRegistry metrics) {
        this.catalog = catalog;
        this.store = store;
        this.metrics = metrics;
        this.tiers = TierSettings.of(config);
        this.admission = AdmissionSettings.of(config);
    }

    private Broker newBroker(Session session) {
        InstantSource clock = InstantSource.system();
        Journal journal = new Journal(session);
        Logs logs = new Logs(session, catalog, new StoredLog(session, store, tiers.pinTime()), store, clock, metrics);
        Dispatchers dispatchers = new Dispatchers(session, journal, logs, catalog, clock, metrics);
        Holds holds = new DeliveryHolds(session, journal, new Skipper(dispatchers));
        WorkerRunner workers = new WorkerRunner(session, tiers.interval(), metrics);
        workers.start("schedule", new ScheduleSweeper(workers.sql(), session, journal, tiers.interval(), clock));
        return new Broker(
                logs,
                new Admission(session, admission),
                dispatchers,
                new Messages(logs, new Schedule(session), clock),
                Upkeep.start(session, logs, store, holds, tiers, clock, workers));
    }

    @Produces
    @Singleton
    Replica<Broker> replica(ReplicaFactory replicas) {
        return replicas.create(catalog, this::newBroker);
    }

    void start(@Observes @Priority(Lifecycle.REPLICAS_STARTED) StartupEvent event) {
        Lifecycle.require(createFirstWorkspace());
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
}
