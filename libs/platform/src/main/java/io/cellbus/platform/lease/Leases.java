package io.cellbus.platform.lease;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owner of things of one sort, and becomes it where there is none. Calls for one key reach their owner in
 * order. For the session's context only.
 */
public final class Leases<T extends Leases.Owned> {

    /** What a replica keeps in memory for a lease. */
    public interface Owned {
        /** The lease is gone: fail all waiting work with this cause. */
        void close(CellbusException cause);
    }

    private sealed interface Place<T> {}

    private record Here<T>(T owned) implements Place<T> {}

    private record Elsewhere<T>(long holder, Peer peer) implements Place<T> {}

    private final Session session;
    private final Map<LeaseKey, Future<Place<T>>> places = new HashMap<>();
    private final Map<Long, Peer> peers = new HashMap<>();

    public Leases(Session session) {
        this.session = session;
        session.onLiveHolders(this::forgetDeadPeers);
        session.onCatalogChange(this::dropDeleted);
        session.onEnd(cause -> {
            List.copyOf(places.keySet()).forEach(key -> drop(key, cause));
            forgetDeadPeers(Set.of());
        });
    }

    public static CellbusException deleted() {
        return Reason.NOT_FOUND.because("It has just been deleted.");
    }

    /** Refuses to pass on a call that was itself passed on, so that none can circle. */
    public static <R> Future<R> notOwner() {
        return Future.failedFuture(Reason.UNAVAILABLE.because("The owner is changing. Try again shortly."));
    }

    /**
     * Runs a call where the key is owned.
     *
     * @param load rebuilds the state from the database, once this replica has the lease
     */
    public <R> Future<R> route(
            LeaseKey key, Supplier<Future<T>> load, Function<T, Future<R>> local, Function<Peer, Future<R>> remote) {
        return route(key, load, local, remote, true);
    }

    private <R> Future<R> route(
            LeaseKey key,
            Supplier<Future<T>> load,
            Function<T, Future<R>> local,
            Function<Peer, Future<R>> remote,
            boolean mayRetry) {
        Future<Place<T>> located = locate(key, load);
        return located.compose(place -> switch (place) {
            case Here<T> here -> local.apply(here.owned());
            case Elsewhere<T> elsewhere ->
                remote.apply(elsewhere.peer()).recover(failure -> {
                    if (!(failure instanceof CellbusException known) || known.reason() != Reason.UNAVAILABLE) {
                        return Future.failedFuture(failure);
                    }
                    // The owner may have left a moment ago.
                    places.remove(key, located);
                    return mayRetry && known.stored() == Stored.NO
                            ? route(key, load, local, remote, false)
                            : Future.failedFuture(failure);
                });
        });
    }

    /** The state, if this replica owns the key and has loaded it. */
    public @Nullable T owned(LeaseKey key) {
        Future<Place<T>> place = places.get(key);
        return place != null && place.result() instanceof Here<T> here ? here.owned() : null;
    }

    public List<T> allOwned() {
        return places.keySet().stream()
                .map(this::owned)
                .filter(Objects::nonNull)
                .toList();
    }

    public void drop(LeaseKey key, CellbusException cause) {
        T owned = owned(key);
        places.remove(key);
        if (owned != null) {
            owned.close(cause);
        }
    }

    private Future<Place<T>> locate(LeaseKey key, Supplier<Future<T>> load) {
        Future<Place<T>> known = places.get(key);
        if (known != null) {
            return known;
        }
        Promise<Place<T>> place = Promise.promise();
        places.put(key, place.future());
        session.query(
                        session.sql("SELECT id, url FROM $schema.claim($1, $2, $3)"),
                        Tuple.of(session.id(), key.resource(), key.part()))
                .recover(failure -> Future.failedFuture(Database.lacksParent(failure) ? deleted() : failure))
                .compose(rows ->
                        rows.size() == 0 ? notOwner() : settle(rows.iterator().next(), load))
                .compose(found -> session.isLive() ? Future.succeededFuture(found) : notOwner())
                .onFailure(failure -> places.remove(key, place.future()))
                .onComplete(place);
        return place.future();
    }

    private Future<Place<T>> settle(Row holder, Supplier<Future<T>> load) {
        long id = holder.getLong(0);
        if (id == session.id()) {
            return Futures.attempt(load).map(Here::new);
        }
        return Future.succeededFuture(new Elsewhere<>(
                id, peers.computeIfAbsent(id, unknown -> new Peer(session, holder.getString(1)))));
    }

    private void forgetDeadPeers(Set<Long> alive) {
        for (Long holder : List.copyOf(peers.keySet())) {
            if (!alive.contains(holder)) {
                places.values().removeIf(place -> place.result() instanceof Elsewhere<T> at && at.holder() == holder);
                Objects.requireNonNull(peers.remove(holder)).close();
            }
        }
    }

    private void dropDeleted() {
        places.values().removeIf(place -> place.result() instanceof Elsewhere);
        Set<LeaseKey> held = new HashSet<>(places.keySet());
        held.removeIf(key -> owned(key) == null);
        if (held.isEmpty()) {
            return;
        }
        session.query(
                        session.sql("SELECT id FROM $schema.resource WHERE id = ANY ($1)"),
                        Tuple.tuple()
                                .addArrayOfLong(held.stream()
                                        .map(LeaseKey::resource)
                                        .distinct()
                                        .toArray(Long[]::new)))
                .onFailure(session::end)
                .onSuccess(rows -> {
                    Set<Long> existing = new HashSet<>();
                    rows.forEach(row -> existing.add(row.getLong(0)));
                    held.stream()
                            .filter(key -> !existing.contains(key.resource()))
                            .forEach(key -> drop(key, deleted()));
                });
    }
}
