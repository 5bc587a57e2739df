package io.cellbus.pubsub.segment;

import java.util.UUID;

/** An object of the log. */
public record ObjectId(UUID uuid, boolean cold) {
    public static ObjectId warm(UUID uuid) {
        return new ObjectId(uuid, false);
    }

    /** The view live_object spells it alike. */
    public String name() {
        String name = uuid.toString();
        return (cold ? "cold/" : "log/") + name.substring(0, 2) + "/" + name;
    }
}
