package io.cellbus.platform.auth;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.v1.Action;
import io.cellbus.platform.Names;
import org.jspecify.annotations.Nullable;

/**
 * Whom a token stands for.
 *
 * @param workspace the only one that it may enter, or null for all
 * @param principal what a resource that it saves keeps, to act for it later
 * @param replica another replica of this service, forwarding a call that it has already authorized
 */
public record Caller(
        @Nullable String workspace, Grants grants, long expiresMillis, Principal principal, boolean replica) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final Caller CELL_ADMIN = new Caller(
            null,
            Grants.EVERYTHING,
            NEVER,
            Principal.newBuilder().setCellAdmin(true).build());
    public static final Caller SERVICE = new Caller(
            null,
            Grants.EVERYTHING,
            NEVER,
            Principal.newBuilder().setService(true).build());
    public static final Caller REPLICA = new Caller(null, Grants.EVERYTHING, NEVER, SERVICE.principal, true);

    public Caller(@Nullable String workspace, Grants grants, long expiresMillis, Principal principal) {
        this(workspace, grants, expiresMillis, principal, false);
    }

    /** Whether another of the cell's services calls. It has every grant, but administers nothing. */
    public boolean service() {
        return principal.getService() && !replica;
    }

    public void require(Action action, String topic) {
        Names.requirePossible("topic", topic);
        if (!grants.allow(action, topic)) {
            throw Reason.PERMISSION_DENIED.because(
                    "The token has no " + action + " grant on that " + nounFor(topic) + ".");
        }
    }

    public boolean maySee(String topic) {
        return grants.allowAnyActionOn(topic);
    }

    public void requireSight(String topic) {
        Names.requirePossible("topic", topic);
        if (!maySee(topic)) {
            throw Reason.PERMISSION_DENIED.because("The token has no grant on that " + nounFor(topic) + ".");
        }
    }

    private static String nounFor(String topic) {
        return ExchangeTopics.isInbox(topic) ? "exchange" : "topic";
    }
}
