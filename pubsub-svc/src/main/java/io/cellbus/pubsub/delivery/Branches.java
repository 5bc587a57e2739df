package io.cellbus.pubsub.delivery;

import com.google.common.collect.Streams;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The branches of a subscription over a pattern, kept in step with the database. Only the subscription's owner ever
 * asks for their leases, so their dispatchers are all here. For the session's context only.
 */
final class Branches {
    /** Few enough that other calls do not queue long for a connection. */
    private static final int AT_ONCE = 16;

    /** Finds or loads a branch's dispatcher. */
    interface Owner {
        Future<Dispatcher> dispatcherOf(Subscribed branch);
    }

    private final BranchTable table;
    private final Logs logs;
    private final Owner owner;
    private final Consumer<Branch> onStir;
    private final NavigableMap<Long, Branch> byId = new TreeMap<>();
    private final Set<Branch> unloaded = new LinkedHashSet<>();
    private PatternSubscription pattern;
    private Future<Void> listing = Future.succeededFuture();
    private long listedVersion = -1;

    /** {@code onStir} hears of each branch that may have something new to deliver. */
    Branches(Dispatchers.Shared shared, PatternSubscription pattern, Owner owner, Consumer<Branch> onStir) {
        this.table = new BranchTable(shared.session());
        this.logs = shared.logs();
        this.pattern = pattern;
        this.owner = owner;
        this.onStir = onStir;
    }

    PatternSubscription pattern() {
        return pattern;
    }

    void use(PatternSubscription latest) {
        if (latest.subscription().version() > pattern.subscription().version()) {
            pattern = latest;
            for (Branch branch : List.copyOf(byId.values())) {
                renew(branch, branch.subscribed.topic());
                if (!unloaded.contains(branch)) {
                    // Its timeouts and dead letters go on without any call.
                    dispatcherOf(branch);
                }
            }
        }
    }

    private void renew(Branch branch, Resource<Topic> topic) {
        branch.subscribed =
                pattern.branch(branch.id, branch.subscribed.subscription().state(), topic);
        stir(branch);
    }

    /** Takes in every topic that was made, changed or deleted before the call. It is one small query if none was. */
    Future<Void> catchUp() {
        return table.catalogVersion().compose(version -> {
            if (version > listedVersion || listing.failed()) {
                listedVersion = Math.max(listedVersion, version);
                listing = listing.transform(before -> relist());
            }
            return listing;
        });
    }

    private Future<Void> relist() {
        return table.topicVersions(pattern.subscription().id()).compose(versions -> {
            byId.keySet().retainAll(versions.keySet());
            unloaded.removeIf(branch -> !has(branch));
            List<Long> news = versions.entrySet().stream()
                    .filter(listed -> {
                        Branch known = byId.get(listed.getKey());
                        return known == null || known.subscribed.topic().version() < listed.getValue();
                    })
                    .map(Map.Entry::getKey)
                    .toList();
            return news.isEmpty()
                    ? Future.succeededFuture()
                    : table.read(news)
                            .onSuccess(found -> found.forEach(this::takeIn))
                            .mapEmpty();
        });
    }

    private void takeIn(BranchTable.Stored stored) {
        Branch branch = byId.get(stored.id());
        if (branch == null) {
            branch = new Branch(stored.id(), pattern.branch(stored.id(), stored.start(), stored.topic()));
            byId.put(branch.id, branch);
            unloaded.add(branch);
        }
        renew(branch, stored.topic());
    }

    /** Stirs the branches whose topics have grown, for a caller who cannot wait until another replica says so. */
    Future<Void> survey() {
        List<Branch> branches = List.copyOf(byId.values());
        List<LeaseKey> partitions = branches.stream()
                .flatMap(branch -> Logs.keys(branch.subscribed.topic()).stream())
                .toList();
        return logs.endOffsets(partitions).map(ends -> {
            Map<Long, Long> sums = HashMap.newHashMap(branches.size());
            Streams.forEachPair(
                    partitions.stream(), ends.stream(), (key, end) -> sums.merge(key.resource(), end, Long::sum));
            for (Branch branch : branches) {
                long sum = sums.getOrDefault(branch.subscribed.topic().id(), 0L);
                if (sum != branch.surveyedEnds) {
                    branch.surveyedEnds = sum;
                    stir(branch);
                }
            }
            return null;
        });
    }

    void stir(Branch branch) {
        if (has(branch)) {
            branch.stir();
            onStir.accept(branch);
        }
    }

    Future<Dispatcher> dispatcherOf(Branch branch) {
        return owner.dispatcherOf(branch.subscribed).map(dispatcher -> {
            if (unloaded.remove(branch)) {
                dispatcher.onNews(() -> stir(branch));
            }
            return dispatcher;
        });
    }

    /** Loading them side by side is quicker than as each is needed. One that fails will fail again when it is. */
    Future<Void> loadAll() {
        return forEach(unloaded, branch -> dispatcherOf(branch).otherwiseEmpty());
    }

    /** Passes over a branch whose topic is deleted meanwhile. */
    static Future<Void> forEach(Collection<Branch> branches, Function<Branch, Future<?>> work) {
        return Futures.inLots(
                List.copyOf(branches),
                AT_ONCE,
                branch -> unlessDeleted(work.apply(branch).mapEmpty(), true));
    }

    static <R> Future<R> unlessDeleted(Future<R> work, R otherwise) {
        return work.recover(
                failure -> CellbusException.is(failure, Reason.NOT_FOUND) ? Future.succeededFuture(otherwise) : work);
    }

    boolean has(Branch branch) {
        return byId.containsKey(branch.id);
    }

    /** A view, not to be changed. */
    NavigableMap<Long, Branch> byId() {
        return byId;
    }

    Branch on(String topic) {
        return byId.values().stream()
                .filter(branch -> branch.topic().equals(topic))
                .findFirst()
                .orElseThrow(() -> SubscriptionSpecs.doesNotRead(topic));
    }
}
