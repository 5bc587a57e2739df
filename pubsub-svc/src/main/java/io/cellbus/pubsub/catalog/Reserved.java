package io.cellbus.pubsub.catalog;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.HoldNames;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.resource.Kind;

/** An exchange's inbox and the subscriptions of workers, which lose messages if anyone else changes them. */
public final class Reserved {
    private Reserved() {}

    /** Before a call that changes the topic or subscription of this name, or moves its cursor. */
    public static void requireOpenTo(Caller caller, String name) {
        if (ExchangeTopics.isRoutersOwn(name) && !caller.service() && !caller.replica()) {
            throw Reason.PERMISSION_DENIED.because(
                    "\"" + Texts.cut(name, 2 * Limits.NAME_LENGTH)
                            + "\" belongs to an exchange, and only its router uses it that way. Change or delete the exchange.");
        }
        if (HoldNames.isHold(name) && !caller.service() && !caller.replica()) {
            throw Reason.PERMISSION_DENIED.because("\"" + Texts.cut(name, 2 * Limits.NAME_LENGTH)
                    + "\" keeps messages for a query, and goes when the query is deleted.");
        }
    }

    /** Only a service makes a resource under a derived name. */
    public static void requireNameOpenTo(Caller caller, Kind<?> kind, String name) {
        requireOpenTo(caller, name);
        if (caller.service()) {
            Names.requirePossible(kind.name(), name);
        } else {
            Names.requireChosen(kind.name(), name);
        }
    }
}
