package io.cellbus.platform.auth;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.Action;
import io.cellbus.platform.Names;
import org.jspecify.annotations.Nullable;

/**
 * Whom a token stands for.
 *
 * @param workspace the only one that it may enter, or null for all
 * @param replica another replica of this service, forwarding a call that it has already authorized
 */
public record Caller(@Nullable String workspace, Grants grants, long expiresMillis, boolean replica) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final Caller CELL_ADMIN = new Caller(null, Grants.EVERYTHING, NEVER, false);
    public static final Caller REPLICA = new Caller(null, Grants.EVERYTHING, NEVER, true);

    public void require(Action action, String topic) {
        Names.requirePossible("topic", topic);
        if (!grants.allow(action, topic)) {
            throw Reason.PERMISSION_DENIED.because("The token has no " + action + " grant on that topic.");
        }
    }

    public boolean maySee(String topic) {
        return grants.allowAnyActionOn(topic);
    }

    public void requireSight(String topic) {
        Names.requirePossible("topic", topic);
        if (!maySee(topic)) {
            throw Reason.PERMISSION_DENIED.because("The token has no grant on that topic.");
        }
    }
}
