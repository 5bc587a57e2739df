package io.cellbus.streaming.runner;

import com.google.common.collect.Lists;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Progress;
import io.cellbus.api.stored.QueryCounts;
import io.cellbus.api.stored.QueryNotes;
import io.cellbus.api.stored.QueryRun;
import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.input.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a query's current run stands, given what was last committed for the query.
 *
 * @param loads the committed state is this run's own
 * @param isFresh nothing that was committed counts for this run
 */
record Resumption(boolean loads, boolean isFresh, List<Source> sources, QueryNotes notes, long lost) {
    static Resumption of(SavedQuery query, Progress progress, long deadLetters) {
        QueryRun run = query.stored().getRun();
        QueryNotes last = notesOf(progress);
        boolean same = last.getRun() == run.getId();
        boolean continued = same || (last.getOrigin() != 0 && last.getOrigin() == run.getOrigin());
        List<Source> sources = new ArrayList<>();
        for (StreamSource stream : query.plan().getSourcesList()) {
            int index = sources.size();
            Optional<TopicPosition> reached = same
                    ? Optional.of(progress.getInputs(index))
                    : continued && !stream.getTable() ? positionIn(progress, last, stream) : Optional.empty();
            SourceStart start = index < run.getStartsCount() ? run.getStarts(index) : SourceStart.getDefaultInstance();
            sources.add(FlowProcessor.sourceOf(
                    stream,
                    reached.orElseGet(() -> FlowProcessor.positionOf(stream.getTopic(), start)),
                    reached.filter(position -> position.getPartitionsCount() > 0)
                            .isPresent()));
        }
        QueryNotes notes = same
                ? last
                : QueryNotes.newBuilder()
                        .setRun(run.getId())
                        .setOrigin(run.getOrigin())
                        .addAllStreams(Lists.transform(query.plan().getSourcesList(), StreamSource::getStream))
                        .setCounts(continued ? last.getCounts() : QueryCounts.getDefaultInstance())
                        .setInherited(continued ? last.getCounts() : QueryCounts.getDefaultInstance())
                        .setEarlierDeadLetters(continued ? last.getEarlierDeadLetters() : deadLetters)
                        .setWatermark(Long.MIN_VALUE)
                        .build();
        return new Resumption(same, !continued, sources, notes, continued ? progress.getLost() : 0);
    }

    static QueryNotes notesOf(Progress progress) {
        return Frames.decode(
                QueryNotes.getDefaultInstance(), progress.getNotes().toByteArray());
    }

    /** That of the same stream, or else of another over its topic. */
    private static Optional<TopicPosition> positionIn(Progress progress, QueryNotes notes, StreamSource stream) {
        int index = notes.getStreamsList().indexOf(stream.getStream());
        return Stream.concat(
                        index < 0 ? Stream.empty() : Stream.of(progress.getInputs(index)),
                        progress.getInputsList().stream())
                .filter(position -> position.getTopic().equals(stream.getTopic()))
                .findFirst();
    }
}
