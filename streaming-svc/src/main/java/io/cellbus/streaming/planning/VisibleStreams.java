package io.cellbus.streaming.planning;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.resource.Resource;
import io.cellbus.sql.query.StreamCatalog;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.TopicDirectory;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The streams of a workspace that one caller may read, each as it was when the planner first asked for it. For one
 * thread at a time, which may wait.
 */
public final class VisibleStreams implements StreamCatalog {
    private record Found(Resource<StoredStream> stream, Topic topic) {}

    private final StreamingCatalog catalog;
    private final TopicDirectory topics;
    private final Resource<Workspace> workspace;
    private final Caller caller;
    private final Map<String, Optional<Found>> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    VisibleStreams(StreamingCatalog catalog, TopicDirectory topics, Resource<Workspace> workspace, Caller caller) {
        this.catalog = catalog;
        this.topics = topics;
        this.workspace = workspace;
        this.caller = caller;
    }

    /** It refuses before the planner sees a column, so no error can tell of one. */
    @Override
    public @Nullable StreamSource find(String name) {
        return found.computeIfAbsent(name, this::load)
                .map(known -> known.stream().spec().getSource().toBuilder()
                        .setTable(known.topic().getCompacted())
                        .build())
                .orElse(null);
    }

    private Optional<Found> load(String name) {
        return await(catalog.findStream(workspace, name)).map(stream -> {
            String topic = stream.spec().getSource().getTopic();
            if (!caller.grants().allow(Action.CONSUME, topic)) {
                throw Reason.PERMISSION_DENIED.because(
                        "The token has no CONSUME grant on the topic of the stream \"" + name + "\".");
            }
            return new Found(
                    stream,
                    topics.find(workspace.name(), topic)
                            .orElseThrow(() -> Reason.NOT_FOUND.because(
                                    "The topic \"" + topic + "\" of the stream \"" + name + "\" has been deleted.")));
        });
    }

    public Resource<Workspace> workspace() {
        return workspace;
    }

    public Resource<StoredStream> streamOf(StreamSource source) {
        return known(source).stream();
    }

    private Found known(StreamSource source) {
        return found.getOrDefault(source.getStream(), Optional.empty()).orElseThrow();
    }
}
