package io.cellbus.streaming.input;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.PartitionPosition;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.Growth;
import io.cellbus.api.v1.TopicEnds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One topic's partitions: which of them may be read how far, and which are idle. For the reader's thread. */
final class TopicReader {
    private static final int AHEAD_BYTES = 4 * Limits.MIB;
    private static final int MIN_FETCH_BYTES = 32 * Limits.KIB;
    private static final int MAX_FETCH_BYTES = Limits.MIB;

    final Source source;
    private final int index;
    private final boolean bounded;
    private final List<PartitionReader> partitions = new ArrayList<>();

    /** Those that some partition has yet to reach, oldest first. */
    private List<Growth> growths = List.of();

    private List<Long> ends = List.of();
    private List<PartitionReader> open = List.of();

    /** They had nothing to read at the start, and no history has been read since. */
    private List<PartitionReader> silent = List.of();

    private long incarnation;

    TopicReader(int index, Source source, boolean bounded) {
        this.index = index;
        this.source = source;
        this.bounded = bounded;
        this.incarnation = source.start().getIncarnation();
    }

    String name() {
        return source.start().getTopic();
    }

    /** All but those that a growth ahead of the reader has added. */
    List<PartitionReader> open() {
        return open;
    }

    TopicPosition position() {
        return partitions.isEmpty()
                ? source.start()
                : TopicPosition.newBuilder()
                        .setTopic(name())
                        .setIncarnation(incarnation)
                        .addAllPartitions(Lists.transform(partitions, PartitionReader::stored))
                        .build();
    }

    EndsRequest.Builder endsRequest() {
        EndsRequest.Builder request = EndsRequest.newBuilder().setTopic(name());
        return partitions.isEmpty() ? request.setFromMillis(0) : request;
    }

    FetchRequest.Builder fetchRequest() {
        return FetchRequest.newBuilder()
                .setTopic(name())
                .setIncarnation(incarnation)
                .setMaxBytes(Math.clamp(AHEAD_BYTES / open.size(), MIN_FETCH_BYTES, MAX_FETCH_BYTES));
    }

    /** Takes in a survey, and wakes the idle partitions that have something to read. */
    void learn(TopicEnds survey, long arrivals, Processor processor) {
        if (incarnation != 0 && incarnation != survey.getIncarnation()) {
            throw explain(Reason.TOPIC_REPLACED.because(""));
        }
        incarnation = survey.getIncarnation();
        ends = survey.getEndsList();
        boolean first = partitions.isEmpty();
        while (partitions.size() < survey.getEndsCount()) {
            partitions.add(newPartition(partitions.size(), survey, first));
        }
        for (int i = 0; i < ends.size(); i++) {
            PartitionReader partition = partitions.get(i);
            if (first && ends.get(i) < partition.position()) {
                throw explain(Reason.LOG_DIVERGED.because(""));
            }
            partition.surveyed(ends.get(i), arrivals);
            partition.quiet.sawEnd(ends.get(i), survey.getTimeMillis());
            if (partition.quiet.isIdle() && !partition.isAtEnd()) {
                setIdle(partition, false, processor);
            }
        }
        if (first) {
            silent = partitions.stream().filter(PartitionReader::isAtEnd).toList();
        }
        growths = survey.getGrowthsList();
        setLimits(processor);
    }

    private PartitionReader newPartition(int partition, TopicEnds survey, boolean first) {
        PartitionPosition start = partition < source.start().getPartitionsCount()
                ? source.start().getPartitions(partition)
                : PartitionPosition.newBuilder()
                        .setOffset(first && !source.resumed() ? survey.getStarts(partition) : 0)
                        .build();
        Quiet quiet = start.getIdle()
                ? new Quiet(0, start.getOffset(), true)
                : new Quiet(survey.getTimeMillis(), survey.getEnds(partition), source.resumed() || !first);
        PartitionReader reader = new PartitionReader(index, partition, start, quiet);
        if (bounded && source.table()) {
            reader.followCompaction();
        }
        return reader;
    }

    /** All that came before a growth is read before anything after it, so that a key keeps its order. */
    private void setLimits(Processor processor) {
        growths = growths.stream().dropWhile(this::isReached).toList();
        List<Long> cut = growths.isEmpty() ? null : growths.getFirst().getOffsetsList();
        int count = cut == null ? partitions.size() : cut.size();
        if (count > open.size()) {
            open = List.copyOf(partitions.subList(0, count));
            processor.setPartitions(index, count);
        }
        for (int i = 0; i < count; i++) {
            open.get(i)
                    .limitTo(Math.min(
                            cut == null ? Long.MAX_VALUE : cut.get(i), bounded ? ends.get(i) : Long.MAX_VALUE));
        }
    }

    private boolean isReached(Growth growth) {
        return IntStream.range(0, growth.getOffsetsCount())
                .allMatch(i -> partitions.get(i).position() >= growth.getOffsets(i));
    }

    /** Comes after a partition has moved through the lot. */
    void advanced(Lot lot, Processor processor) {
        if (!silent.isEmpty() && !lot.batches().isEmpty()) {
            long beganMillis = lot.batches().getFirst().getPublishTimeMillis();
            silent.forEach(partition -> partition.quiet.readHistory(beganMillis));
            silent = List.of();
        }
        if (!growths.isEmpty()) {
            setLimits(processor);
        }
    }

    void startQuietOver(long nowMillis) {
        partitions.forEach(partition -> partition.quiet.startOver(nowMillis));
    }

    /** For a survey that has just been learned. */
    void markIdle(long surveyMillis, Processor processor) {
        for (PartitionReader partition : open) {
            if (idleMillisOf(partition) <= surveyMillis) {
                setIdle(partition, true, processor);
            }
        }
    }

    /** When a partition next turns idle, if no message comes. */
    long nextIdleMillis() {
        long next = Long.MAX_VALUE;
        for (PartitionReader partition : open) {
            next = Math.min(next, idleMillisOf(partition));
        }
        return next;
    }

    private long idleMillisOf(PartitionReader partition) {
        return source.idleMillis() == 0 || partition.quiet.isIdle() || !partition.isAtEnd()
                ? Long.MAX_VALUE
                : partition.quiet.sinceMillis() + source.idleMillis();
    }

    private void setIdle(PartitionReader partition, boolean idle, Processor processor) {
        partition.quiet.setIdle(idle);
        processor.setIdle(index, partition.partition, idle);
    }

    long lost() {
        return partitions.stream().mapToLong(PartitionReader::lost).sum();
    }

    /** For a failure that no retry mends. */
    CellbusException explain(CellbusException failure) {
        String topic = "The topic \"" + name() + "\" ";
        return switch (failure.reason()) {
            case NOT_FOUND -> failure.reason().because(topic + "has been deleted.");
            case TOPIC_REPLACED ->
                failure.reason().because(topic + "was deleted and made again, so its offsets name other messages.");
            case LOG_DIVERGED ->
                failure.reason()
                        .because(topic + "lacks messages that were read from it, as after a failover to a standby that"
                                + " lagged.");
            default -> failure.at(topic + "cannot be read");
        };
    }
}
