package io.cellbus.pubsub.log;

import java.util.List;

/**
 * Where a topic gained partitions. Every message before the cut was stored before any message after it.
 *
 * @param offsets for each of the old partitions, the first offset whose key was hashed over the new number
 */
public record Cut(int partitionsBefore, List<Long> offsets) {}
