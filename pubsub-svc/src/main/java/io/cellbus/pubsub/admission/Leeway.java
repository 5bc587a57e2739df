package io.cellbus.pubsub.admission;

import io.cellbus.api.SideTopics;
import io.cellbus.api.batch.Producer;
import io.cellbus.platform.Names;

/** How far a writer may take a workspace past its quota. What is acknowledged already goes before what is not. */
public enum Leeway {
    PUBLISHER(1, 1),

    /** The originals of its copies count too, and stay until those are stored. */
    WORKER(2, 10),

    /** For messages that are set aside, which have nowhere else to go. */
    UNLIMITED(Integer.MAX_VALUE, Integer.MAX_VALUE);

    /** The workspace may store this many times its quota. */
    final int quotas;

    /** And be this far ahead of its rates. */
    final int seconds;

    Leeway(int quotas, int seconds) {
        this.quotas = quotas;
        this.seconds = seconds;
    }

    public static Leeway of(Producer producer, String topic) {
        if (!producer.isWorker()) {
            return PUBLISHER;
        }
        // A query can wait, and can set aside far more than it was given.
        return Names.isDerived(topic) && !SideTopics.isSideTopic(topic) ? UNLIMITED : WORKER;
    }
}
