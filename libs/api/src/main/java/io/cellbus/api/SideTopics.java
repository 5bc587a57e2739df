package io.cellbus.api;

/** The topics in which queries set messages aside, unless they name another. */
public final class SideTopics {
    /** The prefix of the headers that a message gains there. */
    public static final String HEADER = "cellbus-rejected-";

    private static final String ROLE = ":rejected:";

    private SideTopics() {}

    public static String of(String topic, String query) {
        return topic + ROLE + query;
    }

    public static boolean isSideTopic(String name) {
        return HoldNames.hasRole(name, ROLE);
    }
}
