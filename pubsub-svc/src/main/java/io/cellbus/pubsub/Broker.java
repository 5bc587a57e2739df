package io.cellbus.pubsub;

import io.cellbus.pubsub.admission.Admission;
import io.cellbus.pubsub.delivery.Dispatchers;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.schedule.Messages;
import io.cellbus.pubsub.tiering.History;

/** The state that lasts as long as one session of this replica. */
public record Broker(Logs logs, Admission admission, Dispatchers dispatchers, Messages messages, History history) {}
