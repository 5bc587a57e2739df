package io.cellbus.pubsub.catalog;

import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.resource.Resource;

/** A stored subscription, on one topic or over a pattern. */
public sealed interface AnySubscription permits Subscribed, PatternSubscription {
    Resource<Subscription> subscription();

    default Subscription spec() {
        return subscription().spec();
    }
}
