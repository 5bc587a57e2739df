package io.cellbus.platform.resource;

import com.google.protobuf.Message;
import io.cellbus.api.Reason;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Names;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import jakarta.persistence.LockModeType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;
import org.jspecify.annotations.Nullable;

/** One service's resources in the database. Thread-safe; results come on the caller's context. */
public final class ResourceStore<R extends ResourceRow> {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final Vertx vertx;
    private final Mutiny.SessionFactory sessions;
    private final String schema;
    private final Class<R> rowType;
    private final Supplier<R> newRow;
    private final Runnable changed;

    /** Runs {@code changed} after each write that may have changed or deleted an existing resource. */
    public ResourceStore(
            Vertx vertx,
            Mutiny.SessionFactory sessions,
            String schema,
            Class<R> rowType,
            Supplier<R> newRow,
            Runnable changed) {
        this.vertx = vertx;
        this.sessions = sessions;
        this.schema = schema;
        this.rowType = rowType;
        this.newRow = newRow;
        this.changed = changed;
    }

    public <T extends Message> Future<Optional<Resource<T>>> find(Kind<T> kind, String workspace, String name) {
        Names.requirePossible(kind.name(), name);
        return read(session -> byName(session, kind, workspace, name).getSingleResultOrNull())
                .map(row -> Optional.ofNullable(row).map(found -> found.as(kind)));
    }

    public <T extends Message> Future<Optional<Resource<T>>> findByLookup(Kind<T> kind, String lookup) {
        return read(session -> where(session, "kind = ?1 and lookup = ?2", kind.name(), lookup)
                        .getSingleResultOrNull())
                .map(row -> Optional.ofNullable(row).map(found -> found.as(kind)));
    }

    /** In name order. */
    public <T extends Message> Future<List<Resource<T>>> list(Kind<T> kind, String workspace, String after, int limit) {
        String condition = "workspace = ?1 and kind = ?2 and name > ?3 order by name";
        return read(session -> where(session, condition, workspace, kind.name(), after)
                        .setMaxResults(limit)
                        .getResultList())
                .map(rows -> rows.stream().map(row -> row.as(kind)).toList());
    }

    /**
     * Creates or updates a resource.
     *
     * @param etag what the resource must have now, or empty
     * @param decide given the resource as it is, while it is locked; it may run twice, and may throw
     */
    public <T extends Message> Future<Resource<T>> put(
            Kind<T> kind,
            String workspace,
            String name,
            String etag,
            Function<Optional<Resource<T>>, Draft<T>> decide) {
        return put(kind, workspace, name, etag, decide, saved -> List.of());
    }

    /** Also runs statements about the saved resource, in the same transaction. */
    public <T extends Message> Future<Resource<T>> put(
            Kind<T> kind,
            String workspace,
            String name,
            String etag,
            Function<Optional<Resource<T>>, Draft<T>> decide,
            Function<Resource<T>, List<Statement>> alongside) {
        Names.requirePossible(kind.name(), name);
        Function<Mutiny.Session, Uni<Saved<T>>> save = session -> locked(session, kind, workspace, name, etag)
                .chain(row -> {
                    Draft<T> draft = decide.apply(Optional.ofNullable(row).map(found -> found.as(kind)));
                    if (row == null) {
                        R created = newRow.get();
                        created.create(kind, workspace, name, draft);
                        return session.persist(created).replaceWith(new Saved<>(created.as(kind), false));
                    }
                    boolean updated = row.update(draft);
                    return (updated ? countChange(session) : Uni.createFrom().voidItem())
                            .replaceWith(new Saved<>(row.as(kind), updated));
                })
                .call(saved -> execute(session, alongside.apply(saved.resource())));
        // Of two that create the same name at once, the loser finds the winner's row at its second try.
        return write(save)
                .recover(failure -> Database.isDuplicate(failure) ? write(save) : Future.failedFuture(failure))
                .recover(failure -> Future.failedFuture(
                        Database.lacksParent(failure)
                                ? Reason.NOT_FOUND.because("What this " + kind.name() + " belongs to was just deleted.")
                                : failure))
                .map(saved -> {
                    if (saved.updated()) {
                        changed.run();
                    }
                    return saved.resource();
                });
    }

    private record Saved<T extends Message>(Resource<T> resource, boolean updated) {}

    /** Deletes a resource and all that belongs to it, unless {@code check} throws. */
    public <T extends Message> Future<Void> delete(
            Kind<T> kind, String workspace, String name, String etag, Consumer<Resource<T>> check) {
        return deleteWith(kind, workspace, name, etag, found -> {
            check.accept(found);
            return List.of();
        });
    }

    /** First runs statements about the resource, in the same transaction. */
    public <T extends Message> Future<Void> deleteWith(
            Kind<T> kind,
            String workspace,
            String name,
            String etag,
            Function<Resource<T>, List<Statement>> alongside) {
        Names.requirePossible(kind.name(), name);
        return write(session -> locked(session, kind, workspace, name, etag).chain(row -> {
                    if (row == null) {
                        throw kind.notFound(name);
                    }
                    Resource<T> found = row.as(kind);
                    return execute(session, alongside.apply(found))
                            // Not session.remove: Hibernate Reactive shares its future among sessions, and one hangs.
                            .chain(() -> session.createNativeQuery("DELETE FROM " + schema + ".resource WHERE id = ?1")
                                    .setParameter(1, found.id())
                                    .executeUpdate())
                            .chain(() -> countChange(session));
                }))
                .onSuccess(deleted -> changed.run());
    }

    private Uni<@Nullable R> locked(Mutiny.Session session, Kind<?> kind, String workspace, String name, String etag) {
        return byName(session, kind, workspace, name)
                .setLockMode(LockModeType.PESSIMISTIC_WRITE)
                .getSingleResultOrNull()
                .invoke(row -> kind.requireEtag(row == null ? null : row.as(kind), etag));
    }

    private Mutiny.SelectionQuery<R> byName(Mutiny.Session session, Kind<?> kind, String workspace, String name) {
        return where(session, "workspace = ?1 and kind = ?2 and name = ?3", workspace, kind.name(), name);
    }

    private Mutiny.SelectionQuery<R> where(Mutiny.Session session, String condition, Object... values) {
        Mutiny.SelectionQuery<R> query =
                session.createSelectionQuery("from " + rowType.getSimpleName() + " where " + condition, rowType);
        for (int i = 0; i < values.length; i++) {
            query.setParameter(i + 1, values[i]);
        }
        return query;
    }

    private static Uni<?> execute(Mutiny.Session session, List<Statement> statements) {
        Uni<?> done = session.flush();
        for (Statement statement : statements) {
            Mutiny.Query<?> query = session.createNativeQuery(statement.sql());
            for (int i = 0; i < statement.parameters().size(); i++) {
                query.setParameter(i + 1, statement.parameters().get(i));
            }
            done = done.chain(query::executeUpdate);
        }
        return done;
    }

    private Uni<Void> countChange(Mutiny.Session session) {
        return session.createNativeQuery("UPDATE " + schema + ".catalog SET version = version + 1")
                .executeUpdate()
                .replaceWithVoid();
    }

    private <T> Future<T> read(Function<Mutiny.Session, Uni<T>> work) {
        return run(() -> sessions.withSession(work), Failures::ofRead);
    }

    private <T> Future<T> write(Function<Mutiny.Session, Uni<T>> work) {
        return run(
                () -> sessions.withTransaction(
                        // Hibernate would cache a new plan for each native query that has a result.
                        session -> session.createNativeQuery("SELECT " + schema + ".commit_durably()")
                                .executeUpdate()
                                .chain(() -> work.apply(session))),
                Failures::ofWrite);
    }

    /** Hibernate keeps its session in the context, so each unit of work gets a context of its own. */
    private <T> Future<T> run(Supplier<Uni<T>> work, Function<Throwable, Throwable> explain) {
        Context own = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
        VertxContextSafetyToggle.setContextSafe(own, true);
        Promise<T> result = Promise.promise();
        own.runOnContext(now -> Uni.createFrom()
                .deferred(work::get)
                .ifNoItem()
                .after(TIMEOUT)
                .fail()
                .subscribe()
                .with(result::complete, failure -> result.fail(explain.apply(failure))));
        return Futures.here(result.future());
    }
}
