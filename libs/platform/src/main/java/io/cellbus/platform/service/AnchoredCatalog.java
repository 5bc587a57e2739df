package io.cellbus.platform.service;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.DirectoryRpcs;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.WorkspaceAnchor;
import io.cellbus.api.v1.FindWorkspacesRequest;
import io.cellbus.api.v1.FoundWorkspaces;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Futures;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.ResourceRow;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.enterprise.event.Observes;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;
import org.jboss.logging.Logger;

/**
 * The catalog of any service but pubsub-svc, which has the workspaces. A row stands here for one incarnation of a
 * workspace, and takes the service's resources with it when it goes. Such an anchor is always read before pubsub-svc is
 * asked about it, so that an answer that comes late cannot condemn a newer one.
 */
public abstract class AnchoredCatalog extends ResourceCatalog {
    private static final Logger LOG = Logger.getLogger(AnchoredCatalog.class);
    private static final long SWEEP_MILLIS = 2000;
    private static final int ANCHORS_AT_ONCE = 200;

    private final Vertx vertx;
    private final Neighbour pubsub;

    /** That of pubsub-svc's catalog when the last whole sweep began. */
    private volatile long sweptVersion = -1;

    private volatile boolean stopping;

    protected <R extends ResourceRow> AnchoredCatalog(
            Vertx vertx,
            Mutiny.SessionFactory sessions,
            Neighbours neighbours,
            String schema,
            Class<R> rowType,
            Supplier<R> newRow) {
        super(vertx, sessions, schema, rowType, newRow);
        this.vertx = vertx;
        this.pubsub = neighbours.pubsub();
    }

    /** A new anchor is checked like any other, since a sweep may have passed while it was being made. */
    @Override
    public final Future<Resource<Workspace>> workspace(String name) {
        return store().find(WORKSPACE, CELL, name)
                .compose(anchor -> find(List.of(name)).compose(found -> {
                    if (anchor.isPresent()) {
                        return stands(anchor.get(), found)
                                ? Future.succeededFuture(anchor.get())
                                : drop(anchor.get()).compose(dropped -> workspace(name));
                    }
                    if (!found.containsIncarnations(name)) {
                        throw WORKSPACE.notFound(name);
                    }
                    return create(name, found).compose(created -> workspace(name));
                }));
    }

    private Future<FoundWorkspaces> find(List<String> names) {
        return pubsub.ask(
                DirectoryRpcs.FIND_WORKSPACES,
                FindWorkspacesRequest.newBuilder().addAllNames(names).build());
    }

    private boolean stands(Resource<Workspace> anchor, FoundWorkspaces found) {
        return found.getIncarnationsOrDefault(anchor.name(), 0)
                == requireSameCell(anchor, found).getIncarnation();
    }

    /** To a pubsub-svc that was started on the wrong database, every workspace looks deleted. */
    private WorkspaceAnchor requireSameCell(Resource<Workspace> anchor, FoundWorkspaces found) {
        WorkspaceAnchor state = Frames.decode(
                WorkspaceAnchor.getDefaultInstance(), anchor.state().toByteArray());
        if (state.getCellCreatedMicros() != found.getCellCreatedMicros()) {
            throw Reason.UNAVAILABLE.because("The data of " + schema() + "-svc belongs to another cell than the"
                    + " pubsub-svc that it calls. Check cellbus.services.pubsub.url and each one's cellbus.db.url."
                    + " To give that data up, drop the schema " + schema() + " and restart.");
        }
        return state;
    }

    /** Leaves one that exists as it is. */
    private Future<?> create(String name, FoundWorkspaces found) {
        Workspace spec = Workspace.newBuilder().setName(name).build();
        ByteString state = WorkspaceAnchor.newBuilder()
                .setIncarnation(found.getIncarnationsOrThrow(name))
                .setCellCreatedMicros(found.getCellCreatedMicros())
                .build()
                .toByteString();
        return store().list(WORKSPACE, CELL, "", 1).compose(others -> {
            others.forEach(other -> requireSameCell(other, found));
            return store().put(WORKSPACE, CELL, name, "", current -> new Draft<>(spec, 0, state, null));
        });
    }

    private Future<Void> drop(Resource<Workspace> anchor) {
        return store().delete(WORKSPACE, CELL, anchor.name(), anchor.etag(), same -> {})
                .recover(failure -> CellbusException.is(failure, Reason.ETAG_MISMATCH)
                        ? Future.succeededFuture()
                        : Future.failedFuture(failure));
    }

    protected final void startSweeping(@Observes StartupEvent event) {
        sweepLater();
    }

    protected final void stopSweeping(@Observes ShutdownEvent event) {
        stopping = true;
    }

    /** Every replica sweeps: while nothing changes, that is one small call. */
    private void sweepLater() {
        vertx.setTimer(SWEEP_MILLIS, due -> {
            if (!stopping) {
                sweep().onFailure(failure -> LOG.debug("Cannot look for deleted workspaces.", failure))
                        .onComplete(swept -> sweepLater());
            }
        });
    }

    private Future<Void> sweep() {
        return find(List.of())
                .map(FoundWorkspaces::getCatalogVersion)
                .compose(version -> version == sweptVersion
                        ? Future.succeededFuture()
                        : sweepAfter("").onSuccess(swept -> sweptVersion = version));
    }

    private Future<Void> sweepAfter(String name) {
        return store().list(WORKSPACE, CELL, name, ANCHORS_AT_ONCE)
                .compose(anchors -> anchors.isEmpty()
                        ? Future.succeededFuture()
                        : dropFallen(anchors)
                                .compose(dropped -> sweepAfter(anchors.getLast().name())));
    }

    /** One at a time, which leaves the database's connections to the calls of users. */
    private Future<Void> dropFallen(List<Resource<Workspace>> anchors) {
        return find(anchors.stream().map(Resource::name).toList()).compose(found -> {
            Iterator<Resource<Workspace>> fallen = anchors.stream()
                    .filter(anchor -> !stands(anchor, found))
                    .toList()
                    .iterator();
            return Futures.repeatWhile(fallen::hasNext, () -> drop(fallen.next()));
        });
    }
}
