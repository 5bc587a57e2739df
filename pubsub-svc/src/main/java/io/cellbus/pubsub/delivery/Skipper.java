package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.AnySubscription;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import org.jboss.logging.Logger;

/**
 * Has selective subscriptions pass over what they do not want while nobody pulls, so that it does not hold their topic.
 * For the session's context only.
 */
public final class Skipper {
    private static final Logger LOG = Logger.getLogger(Skipper.class);

    private final Dispatchers dispatchers;
    private final Set<Long> topicsUnderWay = new HashSet<>();

    public Skipper(Dispatchers dispatchers) {
        this.dispatchers = dispatchers;
    }

    /** It goes on in the background, one subscription after another. */
    void startOn(Resource<Topic> topic) {
        if (!topicsUnderWay.add(topic.id())) {
            return;
        }
        dispatchers
                .branchTable()
                .subscriptionsOn(topic.id(), "", "", Integer.MAX_VALUE)
                .compose(all -> {
                    Iterator<Resource<Subscription>> selective = all.stream()
                            .filter(subscription -> SubscriptionSpecs.isSelective(subscription.spec()))
                            .iterator();
                    return Futures.repeatWhile(selective::hasNext, () -> skip(selective.next(), topic));
                })
                .onComplete(done -> topicsUnderWay.remove(topic.id()));
    }

    /** After a failure the hold stays, and brings another try. */
    private Future<?> skip(Resource<Subscription> subscription, Resource<Topic> topic) {
        AnySubscription subscribed =
                PatternSubscription.isPattern(subscription.spec().getTopic())
                        ? new PatternSubscription(subscription)
                        : new Subscribed(subscription, topic);
        PullBatchesRequest request = PullBatchesRequest.newBuilder()
                .setWorkspace(subscription.workspace())
                .setPull(PullRequest.newBuilder().setSubscription(subscription.name()))
                .setSkipInTopic(topic.name())
                .build();
        return dispatchers
                .pull(subscribed, request, Promise.<Void>promise().future(), false)
                .onFailure(failure -> LOG.debugf(failure, "%s could not skip ahead.", subscription.name()))
                .otherwiseEmpty();
    }
}
