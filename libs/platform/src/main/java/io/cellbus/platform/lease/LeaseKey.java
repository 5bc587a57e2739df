package io.cellbus.platform.lease;

/** What one replica can own: a part of a resource, such as a topic's partition. */
public record LeaseKey(long resource, int part) {}
