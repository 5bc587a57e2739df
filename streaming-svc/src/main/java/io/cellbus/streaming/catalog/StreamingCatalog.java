package io.cellbus.streaming.catalog;

import com.google.common.base.Ascii;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.AnchoredCatalog;
import io.cellbus.platform.service.Neighbours;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.hibernate.reactive.mutiny.Mutiny;

/** This service's resources. Thread-safe. */
@Singleton
public final class StreamingCatalog extends AnchoredCatalog {
    public static final String SCHEMA = "streaming";

    StreamingCatalog(Vertx vertx, Mutiny.SessionFactory sessions, Neighbours neighbours) {
        super(vertx, sessions, neighbours, SCHEMA, StreamingResource.class, StreamingResource::new);
    }

    /** Unique in the cell, which keeps two streams from having names that differ only in case. */
    public static String lookupOf(Resource<Workspace> workspace, String stream) {
        return workspace.id() + ":" + Ascii.toLowerCase(stream);
    }

    /** By its name in any case. The name may be any text. */
    public Future<Optional<Resource<StoredStream>>> findStream(Resource<Workspace> workspace, String name) {
        return name.indexOf(0) >= 0
                ? Future.succeededFuture(Optional.empty())
                : store().findByLookup(Kinds.STREAM, lookupOf(workspace, name));
    }
}
