package io.cellbus.pubsub.delivery;

/** A consumer's hold on messages. Its time starts when the pull that took them is answered. */
final class Lease {
    final long id;
    long deadlineMillis;

    Lease(long id, long deadlineMillis) {
        this.id = id;
        this.deadlineMillis = deadlineMillis;
    }
}
