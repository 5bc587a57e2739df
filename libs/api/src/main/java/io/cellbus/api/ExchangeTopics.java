package io.cellbus.api;

/** The names of what pubsub-svc keeps for an exchange. They fall under the grants on the exchange's name. */
public final class ExchangeTopics {
    private static final String INBOX = ":exchange:inbox";
    private static final String UNROUTABLE = ":exchange:unroutable";
    private static final String DEAD = ":exchange:dead";
    private static final String ROUTER = ":exchange:router";

    private ExchangeTopics() {}

    /** The topic that a publish to the exchange is stored in. It has one partition. */
    public static String inbox(String exchange) {
        return exchange + INBOX;
    }

    /** The topic of the messages that no binding took. */
    public static String unroutable(String exchange) {
        return exchange + UNROUTABLE;
    }

    /** The topic of the copies that a target refused for good. */
    public static String dead(String exchange) {
        return exchange + DEAD;
    }

    /** The subscription that keeps the inbox's messages until they are routed. */
    public static String router(String exchange) {
        return exchange + ROUTER;
    }

    public static boolean isInbox(String topic) {
        return hasRole(topic, INBOX);
    }

    public static boolean isUnroutable(String topic) {
        return hasRole(topic, UNROUTABLE);
    }

    public static boolean isRouter(String subscription) {
        return hasRole(subscription, ROUTER);
    }

    /** Whether it names an inbox or its subscription, which only the router changes. */
    public static boolean isRoutersOwn(String name) {
        return isInbox(name) || isRouter(name);
    }

    /** Whether it is any of an exchange's three topics. */
    public static boolean isOfExchange(String topic) {
        return isInbox(topic) || isUnroutable(topic) || hasRole(topic, DEAD);
    }

    /** The exchange that one of these names was made from. */
    public static String exchangeOf(String name) {
        return name.substring(0, name.indexOf(':'));
    }

    /** A name that is derived further, such as that of a subscription's dead letters, has no role. */
    private static boolean hasRole(String name, String role) {
        return name.endsWith(role) && name.indexOf(':') == name.length() - role.length();
    }
}
