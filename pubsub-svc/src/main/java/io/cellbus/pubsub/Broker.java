package io.cellbus.pubsub;

import io.cellbus.pubsub.delivery.Dispatchers;
import io.cellbus.pubsub.log.Logs;

/** The state that lasts as long as one session of this replica. */
public record Broker(Logs logs, Dispatchers dispatchers) {}
