package io.cellbus.platform.relay;

import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.vertx.core.Future;

/** What a {@link Relay} asks of pubsub-svc. Any thread may call it, and every failure is a CellbusException. */
public interface Bus extends Outlet {
    /** Reads the input. */
    Future<FetchResponse> fetch(FetchRequest.Builder request);

    /** Lets retention have the input before the offset. */
    Future<?> release(long offset);
}
