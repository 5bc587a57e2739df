package io.cellbus.streaming.runner;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.platform.relay.Outlet;
import io.cellbus.streaming.catalog.QueryTopics;
import io.cellbus.streaming.catalog.SavedQuery;
import io.vertx.core.Future;

/** Makes a query wait for a topic that its author named and that is missing, where a relay would set its rows aside. */
record QueryOutlet(SavedQuery query, Outlet outlet) implements Outlet {
    @Override
    public Future<?> append(BatchAppend.Builder append) {
        String topic = append.getTopic();
        return outlet.append(append)
                .recover(failure -> Future.failedFuture(
                        CellbusException.is(failure, Reason.NOT_FOUND)
                                        && QueryTopics.chosenTargets(query.spec())
                                                .contains(topic)
                                ? Reason.UNAVAILABLE.because(
                                        "The topic \"" + topic
                                                + "\" has been deleted. Make it again, or put the query again, and the query goes on.")
                                : failure));
    }

    @Override
    public Future<?> restore(String topic) {
        return outlet.restore(topic);
    }
}
