package io.cellbus.flink.source;

import io.cellbus.flink.topic.TopicAddress;
import java.io.Serializable;
import java.time.Duration;

/**
 * Which of a topic's messages a source reads.
 *
 * @param latest it starts at the topic's end
 * @param bounded it stops where the topic ended when the job began
 */
public record TopicScan(TopicAddress address, boolean latest, boolean bounded, Duration discoveryInterval)
        implements Serializable {}
