package io.cellbus.streaming.input;

import io.cellbus.api.stored.TopicPosition;

/**
 * A topic to read.
 *
 * @param table it is read to its end before any message of another topic that was published after
 * @param idleMillis 0 if its partitions are never idle
 * @param resumed an earlier reader stopped at the start, and nobody has watched the topic since
 */
public record Source(TopicPosition start, boolean table, long idleMillis, boolean resumed) {}
