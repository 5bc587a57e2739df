package io.cellbus.pubsub.delivery;

/**
 * How a message has fared so far.
 *
 * @param attempts the deliveries that failed
 * @param error kept only after the last attempt, for the dead letter
 * @param timedOut the last failure was an ack timeout, which may have been another message's fault
 */
record Failure(int attempts, long dueMillis, String error, boolean timedOut) {
    static final Failure NONE = new Failure(0, 0, "", false);
}
