package io.cellbus.streaming.catalog;

import io.cellbus.api.SideTopics;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Query;
import io.cellbus.platform.auth.Grants;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The topics that a query reads and writes. */
public final class QueryTopics {
    private QueryTopics() {}

    /** By default a rejected message stays under the grants of its topic, so no new reader gets to see it. */
    public static String sideTopicOf(Query spec, String topic) {
        return spec.getSideTopic().isEmpty() ? SideTopics.of(topic, spec.getName()) : spec.getSideTopic();
    }

    public static List<String> sideTopics(Query spec, Plan plan) {
        return plan.getSourcesList().stream()
                .map(source -> sideTopicOf(spec, source.getTopic()))
                .distinct()
                .toList();
    }

    /** Those that its author named. */
    public static List<String> chosenTargets(Query spec) {
        return spec.getSideTopic().isEmpty() ? List.of(spec.getInto()) : List.of(spec.getInto(), spec.getSideTopic());
    }

    public static Optional<String> missingGrant(Query spec, Plan plan, Grants grants) {
        Stream<String> read = plan.getSourcesList().stream().map(StreamSource::getTopic);
        return Stream.concat(
                        missing(Action.CONSUME, read, grants),
                        missing(Action.PUBLISH, chosenTargets(spec).stream(), grants))
                .findFirst();
    }

    private static Stream<String> missing(Action action, Stream<String> topics, Grants grants) {
        return topics.filter(topic -> !grants.allow(action, topic)).map(topic -> action + " on \"" + topic + "\"");
    }
}
