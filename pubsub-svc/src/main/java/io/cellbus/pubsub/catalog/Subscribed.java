package io.cellbus.pubsub.catalog;

import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;

/** A subscription with the incarnation of the topic that it reads. */
public record Subscribed(Resource<Subscription> subscription, Resource<Topic> topic) implements AnySubscription {}
