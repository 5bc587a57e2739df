package io.cellbus.client;

/**
 * Where a message is durably stored.
 *
 * @param duplicate its id was stored before, at this offset
 */
public record Receipt(int partition, long offset, boolean duplicate) {}
