package io.cellbus.pubsub.delivery;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.DeliveryStatus;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Leases;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.dead.RedriveFilter;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A subscription over a pattern that this replica owns. Its branches do the delivering; this keeps the waiting pulls,
 * and a queue of the branches that may have something for them, so that an idle topic costs a pull nothing. For the
 * session's context only.
 */
final class Multiplexer implements Leases.Owned, PullQueue.Source {
    private final Dispatchers.Shared shared;
    private final Branches branches;
    private final PullQueue pulls;
    private final SequencedSet<Branch> stirred = new LinkedHashSet<>();
    private boolean catchUpWanted;
    private boolean surveyWanted;

    private Multiplexer(Dispatchers.Shared shared, PatternSubscription pattern, Branches.Owner owner) {
        this.shared = shared;
        this.pulls = new PullQueue(shared.session().context(), this);
        this.branches = new Branches(shared, pattern, owner, branch -> {
            stirred.add(branch);
            pulls.serve();
        });
    }

    static Future<Multiplexer> load(Dispatchers.Shared shared, PatternSubscription pattern, Branches.Owner owner) {
        Multiplexer multiplexer = new Multiplexer(shared, pattern, owner);
        return multiplexer.branches.catchUp().map(multiplexer);
    }

    Multiplexer use(PatternSubscription latest) {
        branches.use(latest);
        return this;
    }

    void catalogChanged() {
        catchUpWanted = true;
        pulls.serve();
    }

    Future<Deliveries> pull(PullBatchesRequest request, Future<Void> abandoned) {
        catchUpWanted = true;
        surveyWanted |= Durations.millis(request.getPull().getWait()) == 0
                && request.getSkipInTopic().isEmpty();
        return pulls.add(request, abandoned);
    }

    @Override
    public Future<Deliveries> fill(Selection selection) {
        if (selection.onlySkips()) {
            return branches.catchUp()
                    .compose(listed -> branches.dispatcherOf(branches.on(selection.skipInTopic)))
                    .compose(dispatcher -> dispatcher.fill(selection));
        }
        return prepare().compose(prepared -> new Round(shared, branches, stirred, selection).run());
    }

    private Future<Void> prepare() {
        if (!catchUpWanted) {
            return Future.succeededFuture();
        }
        boolean survey = surveyWanted;
        catchUpWanted = false;
        surveyWanted = false;
        return branches.catchUp()
                .compose(listed -> branches.loadAll())
                .compose(loaded -> survey ? branches.survey() : Future.<Void>succeededFuture())
                .onFailure(failure -> {
                    catchUpWanted = true;
                    surveyWanted |= survey;
                });
    }

    /** A branch that has nothing watches its own topic. */
    @Override
    public void watch() {}

    Future<SettleResponse> settle(SettleRequest request) {
        return new BranchSettlements(branches, request).run();
    }

    Future<SubscriptionStatus> seek(SeekRequest request) {
        requireTopicFor(request.hasOffset() || request.hasPartition(), request.getTopic());
        Function<Branch, Future<?>> seek =
                branch -> branches.dispatcherOf(branch).compose(dispatcher -> dispatcher.seek(request));
        return branches.catchUp()
                .compose(listed -> {
                    if (request.getTopic().isEmpty()) {
                        // Some may have moved before one failed.
                        return Branches.forEach(branches.byId().values(), seek)
                                .recover(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT)
                                        ? Future.failedFuture(failure)
                                        : Failures.afterSaving(Future.failedFuture(failure)));
                    }
                    Branch branch = branches.on(request.getTopic());
                    TopicSpecs.requirePartition(branch.subscribed.topic().spec(), request.getPartition());
                    return seek.apply(branch).<Void>mapEmpty();
                })
                .compose(moved -> Failures.afterSaving(status()));
    }

    Future<RedriveResponse> redrive(RedriveRequest request) {
        requireTopicFor(request.hasOffset() || request.hasPartition(), request.getTopic());
        return branches.catchUp().compose(listed -> {
            if (request.getTopic().isEmpty()) {
                return new BranchRedrive(branches, shared.clock(), request).run();
            }
            Branch branch = branches.on(request.getTopic());
            new RedriveFilter(request).requirePlaceIn(branch.subscribed.topic().spec());
            return branches.dispatcherOf(branch).compose(dispatcher -> dispatcher.redrive(request));
        });
    }

    private static void requireTopicFor(boolean namesPlace, String topic) {
        if (namesPlace && topic.isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The subscription is over a pattern. Say which topic the offset or partition is in.");
        }
    }

    Future<SubscriptionStatus> status() {
        Map<String, SubscriptionStatus> byTopic = new TreeMap<>();
        return branches.catchUp()
                .onSuccess(listed -> stirred.removeIf(branch -> !branches.has(branch)))
                .compose(listed -> branches.survey())
                .compose(surveyed -> Branches.forEach(
                        branches.byId().values(),
                        branch -> branch.status(
                                        () -> branches.dispatcherOf(branch).compose(Dispatcher::status))
                                .onSuccess(status -> byTopic.put(branch.topic(), status))))
                .map(asked -> StatusTotals.of(byTopic)
                        .setCreateTime(branches.pattern().subscription().createTime())
                        .build());
    }

    Future<DeliveryStatus> standing(String topic, MessageStatus message) {
        return branches.catchUp()
                .compose(listed -> branches.dispatcherOf(branches.on(topic)))
                .compose(dispatcher -> dispatcher.standing(message));
    }

    @Override
    public void close(CellbusException cause) {
        pulls.close(cause);
    }
}
