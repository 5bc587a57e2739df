package io.cellbus.pubsub.rpc;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.PatternCover;
import io.cellbus.platform.auth.TopicPattern;
import io.cellbus.pubsub.catalog.PatternSubscription;
import java.util.Collection;

/**
 * Checks a caller's grants on what a subscription reads. A pattern needs them on every topic that it could ever
 * match, so that no topic made later can leak through it.
 */
final class SubscriptionGrants {
    private SubscriptionGrants() {}

    static boolean allow(Caller caller, Action action, Subscription spec) {
        return PatternSubscription.isPattern(spec.getTopic())
                ? cover(caller.grants().patterns().get(action), spec)
                : caller.grants().allow(action, spec.getTopic());
    }

    static void require(Caller caller, Action action, Subscription spec) {
        if (!PatternSubscription.isPattern(spec.getTopic())) {
            caller.require(action, spec.getTopic());
        } else if (!allow(caller, action, spec)) {
            throw denied(action + " grant");
        }
    }

    static boolean maySee(Caller caller, Subscription spec) {
        return PatternSubscription.isPattern(spec.getTopic())
                ? cover(caller.grants().patterns().values(), spec)
                : caller.maySee(spec.getTopic());
    }

    static void requireSight(Caller caller, Subscription spec) {
        if (!PatternSubscription.isPattern(spec.getTopic())) {
            caller.requireSight(spec.getTopic());
        } else if (!maySee(caller, spec)) {
            throw denied("grant");
        }
    }

    private static boolean cover(Collection<TopicPattern> granted, Subscription spec) {
        return PatternCover.covers(granted, TopicPattern.parse(spec.getTopic()));
    }

    private static CellbusException denied(String grant) {
        return Reason.PERMISSION_DENIED.because(
                "The token has no " + grant + " on some topic that the subscription's pattern could match.");
    }
}
