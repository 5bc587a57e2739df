package io.cellbus.platform.relay;

import io.cellbus.api.v1.BatchAppend;
import io.vertx.core.Future;

/** Where a worker's output goes. Any thread may call it, and every failure is a CellbusException. */
public interface Outlet {
    Future<?> append(BatchAppend.Builder append);

    /** Makes a topic of the worker's own, which is missing. */
    Future<?> restore(String topic);
}
