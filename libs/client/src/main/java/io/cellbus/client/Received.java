package io.cellbus.client;

import io.cellbus.api.Message;
import java.time.Instant;

/**
 * A message with what the cell assigned to it.
 *
 * @param attempt 1 on a subscription's first delivery; 0 from a {@link LogReader}
 */
public record Received(Message message, int partition, long offset, Instant publishTime, int attempt) {}
