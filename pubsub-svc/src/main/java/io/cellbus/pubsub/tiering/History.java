package io.cellbus.pubsub.tiering;

/** What callers can ask about stored messages. For the session's context only. */
public record History(TopicStatuses statuses, KeyLookup keys, Erasures erasures) {}
