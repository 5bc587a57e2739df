package io.cellbus.streaming.input;

import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.TopicEnds;
import io.vertx.core.Future;

/** One workspace's topics. Any thread may call it, and every failure is a CellbusException. */
public interface Upstream {
    Future<FetchResponse> fetch(FetchRequest.Builder request);

    Future<TopicEnds> ends(EndsRequest.Builder request);
}
