package io.cellbus.platform.rpc;

import io.vertx.core.buffer.Buffer;
import java.util.function.Supplier;

/** A REST reply that is rendered only once there is memory for it. */
public record JsonReply(long expectedBytes, Supplier<Buffer> render) {}
