package io.cellbus.pubsub;

import io.cellbus.pubsub.delivery.Dispatchers;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.tiering.History;

/** The state that lasts as long as one session of this replica. */
public record Broker(Logs logs, Dispatchers dispatchers, History history) {}
