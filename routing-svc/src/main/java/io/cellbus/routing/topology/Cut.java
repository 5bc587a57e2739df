package io.cellbus.routing.topology;

/** Where an exchange's inbox ended just before a change: its messages from there on go by that version. */
public record Cut(long exchange, long version, long incarnation, long offset) {}
