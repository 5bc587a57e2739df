package io.cellbus.platform.service;

import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.LookupCache;
import io.cellbus.platform.resource.Page;
import io.cellbus.platform.resource.Pager;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.ResourceRow;
import io.cellbus.platform.resource.ResourceStore;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;

/**
 * One service's resources, by workspace. A change made here clears its caches at once, and one made by another replica
 * within a heartbeat. Thread-safe.
 */
public abstract class ResourceCatalog {
    /** Workspaces themselves are filed under this one. */
    public static final String CELL = "";

    public static final Kind<Workspace> WORKSPACE = new Kind<>("workspace", Workspace.getDefaultInstance());

    private final List<LookupCache<?, ?>> caches = new CopyOnWriteArrayList<>();
    private final String schema;
    private final ResourceStore<?> store;

    protected <R extends ResourceRow> ResourceCatalog(
            Vertx vertx, Mutiny.SessionFactory sessions, String schema, Class<R> rowType, Supplier<R> newRow) {
        this.schema = schema;
        this.store = new ResourceStore<>(vertx, sessions, schema, rowType, newRow, this::forget);
    }

    /** The parent of the workspace's resources in this service. Fails with NOT_FOUND. */
    public abstract Future<Resource<Workspace>> workspace(String name);

    final String schema() {
        return schema;
    }

    public final ResourceStore<?> store() {
        return store;
    }

    /** A cache that is cleared with the others. */
    public final <K, V> LookupCache<K, V> newCache() {
        LookupCache<K, V> cache = new LookupCache<>();
        caches.add(cache);
        return cache;
    }

    public final void forget() {
        caches.forEach(LookupCache::clear);
    }

    /** Straight from the database. */
    public <T extends Message> Future<Resource<T>> get(Kind<T> kind, String workspace, String name) {
        return workspace(workspace)
                .compose(exists -> store.find(kind, workspace, name))
                .map(found -> found.orElseThrow(() -> kind.notFound(name)));
    }

    public final <T extends Message> Future<Page<T>> page(
            Kind<T> kind, ListRequest request, Predicate<Resource<T>> visible) {
        return workspace(request.getWorkspace())
                .compose(workspace -> new Pager<>(store, kind, workspace.name(), visible)
                        .page(request.getPageSize(), request.getPageToken()));
    }

    public final <T extends Message> Future<Empty> delete(
            Kind<T> kind, DeleteRequest request, Consumer<Resource<T>> check) {
        return workspace(request.getWorkspace())
                .compose(workspace -> store.delete(kind, workspace.name(), request.getName(), request.getEtag(), check))
                .map(Empty.getDefaultInstance());
    }
}
