package io.cellbus.streaming.catalog;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Names;
import io.cellbus.platform.resource.Specs;
import java.time.Duration;

/** Checks streams and queries as users write them, and fills in the defaults. */
public final class StreamingSpecs {
    /** What a query's state may take, unless it is saved with another limit. */
    public static final long STATE_BYTES = 256L * Limits.MIB;

    private static final Duration LONGEST = Duration.ofDays(36_500);
    private static final long LEAST_STATE_BYTES = Limits.KIB;

    private static final SqlStream STREAM_DEFAULTS = SqlStream.newBuilder()
            .setLateness(Durations.ofMillis(5_000))
            .setIdleTimeout(Durations.ofMillis(30_000))
            .setMaxAhead(Durations.ofMillis(Duration.ofMinutes(15).toMillis()))
            .build();
    private static final Query QUERY_DEFAULTS = Query.newBuilder()
            .setStart(Query.Start.EARLIEST)
            .setMaxStateBytes(STATE_BYTES)
            .build();

    private StreamingSpecs() {}

    public static SqlStream complete(SqlStream request) {
        Names.requireChosen(Kinds.STREAM.name(), request.getName());
        if (request.getTopic().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("A stream needs a topic.");
        }
        Specs.requireDescription(request.getDescriptionBytes());
        SqlStream spec =
                Specs.withDefaults(request.toBuilder().clearEtag().clearStatus().build(), STREAM_DEFAULTS);
        Durations.millisWithin("lateness", spec.getLateness(), 0, LONGEST);
        Durations.millisWithin("idleTimeout", spec.getIdleTimeout(), 0, LONGEST);
        Durations.millisWithin("maxAhead", spec.getMaxAhead(), 0, LONGEST);
        return spec;
    }

    public static Query complete(Query request) {
        Names.requireChosen(Kinds.QUERY.name(), request.getName());
        if (request.getSql().isBlank() || request.getInto().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("A query needs sql, and into, the topic that takes its result.");
        }
        QueryTopics.chosenTargets(request).forEach(topic -> Names.requireChosen("topic", topic));
        if (request.getSideTopic().equals(request.getInto())) {
            throw Reason.INVALID_ARGUMENT.because("sideTopic must differ from into.");
        }
        requireKnown(request.getStart());
        Specs.requireDescription(request.getDescriptionBytes());
        Query spec =
                Specs.withDefaults(request.toBuilder().clearEtag().clearStatus().build(), QUERY_DEFAULTS);
        if (spec.getMaxStateBytes() < LEAST_STATE_BYTES) {
            throw Reason.INVALID_ARGUMENT.because("maxStateBytes must be at least " + LEAST_STATE_BYTES + ".");
        }
        return spec;
    }

    public static void requireKnown(Query.Start start) {
        if (start == Query.Start.UNRECOGNIZED) {
            throw Reason.INVALID_ARGUMENT.because("start must be EARLIEST or LATEST.");
        }
    }
}
