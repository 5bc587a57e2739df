package io.cellbus.pubsub.catalog;

import com.google.protobuf.ByteString;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.auth.TopicPattern;
import io.cellbus.platform.resource.Resource;
import java.util.stream.Collectors;

/** A subscription whose topic is a pattern. It has a branch on each topic that matches. */
public record PatternSubscription(Resource<Subscription> subscription) implements AnySubscription {
    public static boolean isPattern(String topic) {
        return topic.indexOf('*') >= 0 || topic.indexOf('#') >= 0;
    }

    /** Matches a name with a dot put in front of it, unless Cellbus derived the name. Java and PostgreSQL agree on it. */
    public static String regexOf(String pattern) {
        return TopicPattern.parse(pattern).words().stream()
                .map(word -> switch (word) {
                    case "*" -> "[.][^.:]+";
                    case "#" -> "(?:[.][^.:]+)*";
                    default -> "[.]" + word;
                })
                .collect(Collectors.joining("", "^", "$"));
    }

    /** A branch as the ordinary subscription that it acts as, under this one's name and settings. */
    public Subscribed branch(long id, ByteString start, Resource<Topic> topic) {
        Subscription.Builder spec = spec().toBuilder().setTopic(topic.name());
        if (spec.getDeadLetterTopic().isEmpty()) {
            spec.setDeadLetterTopic(SubscriptionSpecs.ownDeadLetterTopic(spec.build()));
        }
        return new Subscribed(
                new Resource<>(
                        id,
                        subscription.workspace(),
                        subscription.name(),
                        topic.id(),
                        subscription.version(),
                        spec.build(),
                        start,
                        subscription.created()),
                topic);
    }
}
