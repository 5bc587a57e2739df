package io.cellbus.api;

/** Names the subscriptions that only keep a topic's messages for a worker, which alone moves and deletes them. */
public final class HoldNames {
    private static final String ROLE = ":hold:";

    private HoldNames() {}

    /** The id tells the worker's resource from another that had its name. */
    public static String of(String topic, String resource, long id) {
        return topic + ROLE + resource + "." + Long.toUnsignedString(id, Character.MAX_RADIX);
    }

    public static boolean isHold(String name) {
        return hasRole(name, ROLE);
    }

    /** Whether the role, with its colons, comes just before the name's last part. */
    static boolean hasRole(String name, String role) {
        return name.startsWith(role, name.lastIndexOf(':') + 1 - role.length());
    }
}
