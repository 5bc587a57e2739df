package io.cellbus.pubsub.log;

import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import java.util.List;

/**
 * How far a topic reaches. No end lies beyond a cut that is not listed.
 *
 * @param topic a version of it that has a partition for each end
 * @param cuts oldest first
 */
public record Extent(Resource<Topic> topic, List<Long> ends, List<Cut> cuts) {}
