package io.cellbus.pubsub.dead;

import io.cellbus.platform.lease.LeaseKey;

/**
 * What is known of a message that a subscription gave up, apart from its contents.
 *
 * @param generation the cursor's at that time
 * @param redrive its place in the queue back to the subscription, or 0 while it is dead
 * @param redrives how often it has been queued
 */
public record DeadLetter(
        int partition,
        long offset,
        long generation,
        long epoch,
        long timeMillis,
        int attempts,
        LeaseKey copyPartition,
        long copyOffset,
        long redrive,
        int redrives) {}
