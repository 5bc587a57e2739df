package io.cellbus.platform.auth;

import com.google.common.collect.ImmutableSetMultimap;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.GrantEntry;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Grant;
import io.cellbus.platform.Names;
import java.util.List;

/** Which actions are allowed on which topics of one workspace. */
public record Grants(ImmutableSetMultimap<Action, TopicPattern> patterns) {
    public static final Grants EVERYTHING = new Grants(ImmutableSetMultimap.of(
            Action.PUBLISH, TopicPattern.ALL, Action.CONSUME, TopicPattern.ALL, Action.MANAGE, TopicPattern.ALL));

    private static final int MAX_GRANTS = 100;

    public static Grants parse(List<Grant> grants) {
        if (grants.isEmpty() || grants.size() > MAX_GRANTS) {
            throw Reason.INVALID_ARGUMENT.because("grants must have from 1 to " + MAX_GRANTS
                    + " entries, such as {\"actions\": [\"PUBLISH\"], \"topics\": \"orders.*\"}.");
        }
        ImmutableSetMultimap.Builder<Action, TopicPattern> patterns = ImmutableSetMultimap.builder();
        for (Grant grant : grants) {
            if (grant.getActionsCount() == 0 || !EVERYTHING.patterns.keySet().containsAll(grant.getActionsList())) {
                throw Reason.INVALID_ARGUMENT.because("A grant's actions must be some of PUBLISH, CONSUME and MANAGE.");
            }
            TopicPattern pattern = TopicPattern.parse(grant.getTopics());
            grant.getActionsList().forEach(action -> patterns.put(action, pattern));
        }
        return new Grants(patterns.build());
    }

    /** The reverse of {@link #entries}. An action from a later version is left out. */
    public static Grants of(List<GrantEntry> entries) {
        ImmutableSetMultimap.Builder<Action, TopicPattern> patterns = ImmutableSetMultimap.builder();
        for (GrantEntry entry : entries) {
            Action action = Action.forNumber(entry.getAction());
            if (action != null) {
                patterns.put(action, TopicPattern.parse(entry.getTopics()));
            }
        }
        return new Grants(patterns.build());
    }

    public List<GrantEntry> entries() {
        return patterns.entries().stream()
                .map(grant -> GrantEntry.newBuilder()
                        .setAction(grant.getKey().getNumber())
                        .setTopics(String.join(".", grant.getValue().words()))
                        .build())
                .toList();
    }

    /** A topic that Cellbus made from another, such as its dead letters, falls under that one's grants. */
    public boolean allow(Action action, String topic) {
        String origin = Names.originOf(topic);
        for (TopicPattern pattern : patterns.get(action)) {
            if (pattern.matches(origin)) {
                return true;
            }
        }
        return false;
    }

    public boolean allowAnyActionOn(String topic) {
        return patterns.keySet().stream().anyMatch(action -> allow(action, topic));
    }

    public boolean allowOnSomeTopic(Action action) {
        return patterns.containsKey(action);
    }

    public boolean allowOnEveryTopic(Action action) {
        return patterns.containsEntry(action, TopicPattern.ALL);
    }

    /** Errs on the side of no: each of the other's patterns must be held as written, or fall under {@code #}. */
    public boolean include(Grants other) {
        return other.patterns.entries().stream()
                .allMatch(grant ->
                        allowOnEveryTopic(grant.getKey()) || patterns.containsEntry(grant.getKey(), grant.getValue()));
    }
}
