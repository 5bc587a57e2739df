package io.cellbus.streaming.runner;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.engine.sink.BatchOutput;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.StepLoop;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** Gathers a step's output by topic, and reports its size as it grows large. */
final class StepOutput implements Output {
    /** Output is a query's own burden beyond this, and the replica's below. */
    private static final long USUAL_BYTES = 2L * StepLoop.STEP_BYTES;

    private final SavedQuery query;
    private final LongConsumer large;
    private final BatchOutput results = new BatchOutput();
    private final Map<String, BatchOutput> rejected = new LinkedHashMap<>();
    private long rejectedBytes;
    private long reportedBytes = USUAL_BYTES;

    /** {@code large} may throw. */
    StepOutput(SavedQuery query, LongConsumer large) {
        this.query = query;
        this.large = large;
    }

    long bytes() {
        return results.bytes() + rejectedBytes;
    }

    boolean isLarge() {
        return bytes() > USUAL_BYTES;
    }

    String refusedTopic() {
        return query.sideTopicOf(query.spec().getInto());
    }

    @Override
    public void append(byte[] array, int start, int length) {
        results.append(array, start, length);
        grew();
    }

    @Override
    public void upsert(Region key, Region json) {
        results.upsert(key, json);
        grew();
    }

    @Override
    public void delete(Region key) {
        results.delete(key);
        grew();
    }

    @Override
    public void reject(Rejection rejection) {
        BatchOutput side = rejected.computeIfAbsent(
                rejection.topic().isEmpty() ? refusedTopic() : query.sideTopicOf(rejection.topic()),
                topic -> new BatchOutput());
        long before = side.bytes();
        side.reject(rejection);
        rejectedBytes += side.bytes() - before;
        grew();
    }

    private void grew() {
        if (bytes() > reportedBytes) {
            reportedBytes = bytes() + Limits.MIB;
            large.accept(reportedBytes);
        }
    }

    List<Outbox.Parcel> take() {
        List<Outbox.Parcel> parcels = new ArrayList<>();
        add(query.spec().getInto(), results.takeResults(), parcels);
        rejected.forEach((topic, side) -> add(topic, side.takeRejected(), parcels));
        rejected.clear();
        rejectedBytes = 0;
        reportedBytes = USUAL_BYTES;
        return parcels;
    }

    private static void add(String topic, List<BatchBuilder> parts, List<Outbox.Parcel> parcels) {
        parts.forEach(part -> parcels.add(new Outbox.Parcel(topic, part.build(Codec.NONE, Producer.NONE))));
    }
}
