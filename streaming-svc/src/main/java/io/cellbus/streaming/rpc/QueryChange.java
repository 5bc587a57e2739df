package io.cellbus.streaming.rpc;

import static io.cellbus.platform.Futures.await;

import com.google.common.collect.Lists;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.QueryRun;
import io.cellbus.api.stored.StoredQuery;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.resource.Conflicts;
import io.cellbus.platform.resource.Draft;
import io.cellbus.streaming.adhoc.Starts;
import io.cellbus.streaming.catalog.Kinds;
import io.cellbus.streaming.catalog.Links;
import io.cellbus.streaming.catalog.QueryTopics;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.TopicDirectory;
import io.cellbus.streaming.planning.Planner;
import io.cellbus.streaming.planning.VisibleStreams;
import io.cellbus.streaming.runner.Continuity;
import io.cellbus.streaming.runner.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt to save a query for a caller: it plans, checks, makes the topics, and stores. For a thread that may wait. */
final class QueryChange {
    record Means(StreamingCatalog catalog, TopicDirectory topics, Planner planner, Links links) {}

    private final Means means;
    private final Queries queries;
    private final Caller caller;
    private final Query spec;
    private final @Nullable SavedQuery known;
    private final VisibleStreams streams;
    private final Plan plan;

    QueryChange(Means means, Queries queries, Caller caller, Query spec, @Nullable SavedQuery known) {
        this.means = means;
        this.queries = queries;
        this.caller = caller;
        this.spec = spec;
        this.known = known;
        QueryTopics.chosenTargets(spec).forEach(topic -> caller.require(Action.PUBLISH, topic));
        this.streams = means.planner().streamsFor(caller, spec.getWorkspace());
        this.plan = means.planner().planContinuous(spec.getSql(), streams);
    }

    SavedQuery put() {
        return known == null
                ? save(StoredQuery.newBuilder().setRun(freshRun(Starts.millisOf(spec.getStart()))))
                : save(known.stored().toBuilder().setRun(runAfter(known)));
    }

    SavedQuery restart(long fromMillis) {
        return save(StoredQuery.newBuilder().setRun(freshRun(fromMillis)));
    }

    private QueryRun runAfter(SavedQuery before) {
        QueryRun run = before.stored().getRun();
        boolean sameTopic = before.spec().getInto().equals(spec.getInto());
        if (sameTopic && before.spec().getStart() == spec.getStart()) {
            if (before.spec().getSql().equals(spec.getSql()) || before.plan().equals(plan)) {
                return run;
            }
            if (Continuity.allows(before.plan(), plan)) {
                return continuationOf(run);
            }
        }
        if (sameTopic && !plan.getUpdating() && !before.stored().getPaused() && holdsRows(spec.getInto())) {
            throw Reason.WRONG_STATE.because("After this change the query must begin again, and could write rows to \""
                    + spec.getInto() + "\" a second time. Name another topic in into. To begin again all the same,"
                    + " pause the query, put it, and resume it.");
        }
        return freshRun(Starts.millisOf(spec.getStart()));
    }

    private boolean holdsRows(String topic) {
        return means.topics()
                .find(spec.getWorkspace(), topic)
                .filter(found ->
                        found.getStatus().getPartitionsList().stream().anyMatch(part -> part.getEndOffset() > 0))
                .isPresent();
    }

    private QueryRun freshRun(long fromMillis) {
        long id = RandomIds.next();
        return QueryRun.newBuilder()
                .setId(id)
                .setOrigin(id)
                .setPlan(plan)
                .addAllStarts(Starts.of(queries, spec.getWorkspace(), plan, fromMillis))
                .build();
    }

    private QueryRun continuationOf(QueryRun before) {
        QueryRun.Builder run =
                freshRun(Starts.millisOf(spec.getStart())).toBuilder().setOrigin(before.getOrigin());
        List<String> topics = Lists.transform(before.getPlan().getSourcesList(), StreamSource::getTopic);
        for (int source = 0; source < plan.getSourcesCount(); source++) {
            int earlier = topics.indexOf(plan.getSources(source).getTopic());
            if (earlier >= 0) {
                run.setStarts(source, before.getStarts(earlier));
            }
        }
        return run.build();
    }

    private SavedQuery save(StoredQuery.Builder query) {
        StoredQuery wanted = query.setSpec(spec.toByteString())
                .setPrincipal(caller.principal())
                .build();
        Plan running = wanted.getRun().getPlan();
        long workspace = streams.workspace().id();
        means.links()
                .requireNoLoop(workspace, known == null ? 0 : known.resource().id(), spec, running);
        provideTopics(running);
        return SavedQuery.of(await(means.catalog()
                .store()
                .put(
                        Kinds.QUERY,
                        spec.getWorkspace(),
                        spec.getName(),
                        "",
                        current -> {
                            Conflicts.requireStill(current, known == null ? null : known.resource());
                            return new Draft<>(wanted, workspace);
                        },
                        saved -> Links.connect(SavedQuery.of(saved), streams::streamOf))));
    }

    /** All are checked before any is made. */
    private void provideTopics(Plan running) {
        List<Topic.Builder> missing = new ArrayList<>();
        if (!exists(spec.getInto(), running.getUpdating(), "into")) {
            missing.add(topic(spec.getInto()).setCompacted(running.getUpdating()));
        }
        for (String side : QueryTopics.sideTopics(spec, running)) {
            if (spec.getSideTopic().isEmpty() || !exists(side, false, "sideTopic")) {
                missing.add(topic(side).setRetention(Durations.ofMillis(0)));
            }
        }
        missing.forEach(means.topics()::ensure);
    }

    private boolean exists(String name, boolean keyed, String field) {
        Optional<Topic> topic = means.topics().find(spec.getWorkspace(), name);
        if (topic.isEmpty() && !caller.grants().allow(Action.MANAGE, name)) {
            throw Reason.PERMISSION_DENIED.because(
                    "There is no topic \"" + name + "\", and the token has no MANAGE grant to make it.");
        }
        if (topic.isPresent() && topic.get().getCompacted() && !keyed) {
            throw Reason.INVALID_ARGUMENT.because(field + " names a compacted topic, which keeps one message for each"
                    + " key, but the query only appends to it. Name a topic that is not compacted.");
        }
        return topic.isPresent();
    }

    private Topic.Builder topic(String name) {
        return Topic.newBuilder().setWorkspace(spec.getWorkspace()).setName(name);
    }
}
