package io.cellbus.streaming.input;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Failures;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads all partitions of some topics into a {@link Processor}: tables first, then the lowest watermark first.
 *
 * <p>A survey asks where every topic ends. Messages are given out only after a survey that began when they were already
 * in hand. So whatever was published before them is known by then: a table's changes, a growth, or a message in an idle
 * partition. Only a survey makes a partition idle, or moves the processor's clock.
 *
 * <p>For one thread at a time. No call blocks.
 */
public final class InputReader implements AutoCloseable {
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration FIRST_WAIT_FOR_ROOM = Duration.ofMillis(5);
    private static final long MIN_SURVEY_INTERVAL_MILLIS = 20;

    /** A survey that is older says little about now, and may have met an outage. */
    private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** {@code wake} runs on any thread when {@link #isReady} is worth another call. */
    public record Means(Upstream upstream, Room room, LongSupplier nanos, Runnable wake) {}

    private record Survey(List<Future<TopicEnds>> answers, long arrivals, long startNanos) {
        boolean isComplete() {
            return answers.stream().allMatch(Future::isComplete);
        }
    }

    private final Means means;
    private final boolean bounded;
    private final List<TopicReader> topics = new ArrayList<>();
    private final Backoff retry = new Backoff(FIRST_RETRY);
    private final Backoff roomWait = new Backoff(FIRST_WAIT_FOR_ROOM);
    private @Nullable Survey survey;

    /** Counts the answers to fetches, from 1 so that a first survey is owed. */
    private long arrivals = 1;

    private long surveyedArrivals;
    private long surveyedMillis;
    private long surveyedNanos;
    private long checkedNanos;
    private OptionalLong surveyDueNanos = OptionalLong.empty();
    private boolean interrupted;
    private @Nullable CellbusException trouble;

    /** The partition that is read next. */
    private @Nullable PartitionReader chosen;

    /** The processor has taken part of its lot. */
    private boolean midway;

    /** @param bounded it reads up to the ends that it first finds */
    public InputReader(List<Source> sources, boolean bounded, Means means) {
        this.means = means;
        this.bounded = bounded;
        sources.forEach(source -> topics.add(new TopicReader(topics.size(), source, bounded)));
    }

    /** Keeps the requests going, and says whether {@link #read} has something to do. Throws if it never will. */
    public boolean isReady() {
        long now = means.nanos().getAsLong();
        checkedNanos = now;
        collect(now);
        if (!retry.isWaiting(now)) {
            request(now);
        }
        return (survey != null && survey.isComplete()) || hasLot();
    }

    /** How long to wait for a wake, after {@link #isReady} said no. */
    public long nanosUntilDue() {
        if (retry.isWaiting(checkedNanos)) {
            return retry.dueNanos() - checkedNanos;
        }
        return Math.min(
                survey == null && surveyDueNanos.isPresent()
                        ? surveyDueNanos.getAsLong() - checkedNanos
                        : Long.MAX_VALUE,
                roomWait.isWaiting(checkedNanos) ? roomWait.dueNanos() - checkedNanos : Long.MAX_VALUE);
    }

    /** Feeds the processor until it has {@code enough}, or there is nothing in hand. */
    public void read(Processor processor, BooleanSupplier enough) {
        do {
            if (survey != null && survey.isComplete()) {
                conclude(survey, processor);
            } else if (chosen != null && hasLot()) {
                feed(chosen, processor, enough);
            }
            if (!midway) {
                chosen = choose(processor);
            }
            planSurvey(processor);
        } while (isReady() && !enough.getAsBoolean());
    }

    /** Whether a bounded reader has given out all. */
    public boolean isFinished() {
        return bounded && surveyedArrivals > 0 && chosen == null;
    }

    public List<TopicPosition> positions() {
        return topics.stream().map(TopicReader::position).toList();
    }

    /** The messages that were removed before this reader got to them. */
    public long lost() {
        return topics.stream().mapToLong(TopicReader::lost).sum();
    }

    /** Why it cannot read for now, once a second try has failed too. */
    public Optional<CellbusException> trouble() {
        return Optional.ofNullable(retry.failures() > 1 ? trouble : null);
    }

    /** Gives up what it has fetched ahead, so that others have room while its caller waits. */
    public void shed() {
        midway = false;
        topics.forEach(topic -> topic.open().forEach(PartitionReader::shed));
    }

    @Override
    public void close() {
        topics.forEach(topic -> topic.open().forEach(PartitionReader::close));
    }

    private boolean hasLot() {
        return chosen != null && chosen.hasLot(bounded ? Long.MAX_VALUE : surveyedArrivals);
    }

    private void collect(long now) {
        for (TopicReader topic : topics) {
            for (PartitionReader partition : topic.open()) {
                Future<FetchResponse> answer = partition.collect(arrivals + 1);
                if (answer != null && answer.failed()) {
                    failed(topic, answer.cause(), now);
                } else if (answer != null) {
                    arrivals++;
                    retry.succeeded();
                    trouble = null;
                }
            }
        }
    }

    private void failed(TopicReader topic, Throwable cause, long now) {
        CellbusException failure = Failures.explain(cause);
        if (!failure.reason().retryable() && failure.reason() != Reason.INTERNAL) {
            throw topic.explain(failure);
        }
        retry.failed(now);
        trouble = failure;
        interrupted = !bounded;
    }

    private boolean isSurveyOwed() {
        return surveyedArrivals == 0 || (!bounded && surveyedArrivals < arrivals);
    }

    private void request(long now) {
        if (survey == null
                && (isSurveyOwed()
                        || interrupted
                        || (surveyDueNanos.isPresent() && surveyDueNanos.getAsLong() - now <= 0))) {
            survey = new Survey(
                    topics.stream()
                            .map(topic -> means.upstream()
                                    .ends(topic.endsRequest())
                                    .onComplete(answered -> means.wake().run()))
                            .toList(),
                    arrivals,
                    now);
        }
        if (chosen != null && chosen.isEmptyHanded() && !roomWait.isWaiting(now)) {
            if (fetch(topics.get(chosen.source), chosen)) {
                roomWait.succeeded();
            } else {
                // Readers that wait for room hold none, so they cannot starve each other.
                shed();
                roomWait.failed(now);
            }
        }
        for (TopicReader topic : topics) {
            for (PartitionReader partition : topic.open()) {
                if (partition.mayFetch() && partition.hasFetchedAll()) {
                    partition.fetch(
                            topic.fetchRequest().setWait(Durations.ofMillis(Limits.WAIT.toMillis())),
                            means.room().newClaim(),
                            means);
                } else if (partition.mayFetch() && means.room().isAmple()) {
                    var _ = fetch(topic, partition);
                }
            }
        }
    }

    private boolean fetch(TopicReader topic, PartitionReader partition) {
        FetchRequest.Builder request = topic.fetchRequest();
        Room.Claim claim = means.room().newClaim();
        if (!claim.tryResize(request.getMaxBytes())) {
            return false;
        }
        partition.fetch(request, claim, means);
        return true;
    }

    private void conclude(Survey done, Processor processor) {
        long now = means.nanos().getAsLong();
        survey = null;
        for (int i = 0; i < topics.size(); i++) {
            if (done.answers().get(i).failed()) {
                failed(topics.get(i), done.answers().get(i).cause(), now);
                return;
            }
        }
        surveyedArrivals = done.arrivals();
        surveyedNanos = now;
        surveyedMillis = done.answers().stream()
                .mapToLong(answer -> answer.result().getTimeMillis())
                .min()
                .orElse(0);
        for (int i = 0; i < topics.size(); i++) {
            topics.get(i).learn(done.answers().get(i).result(), surveyedArrivals, processor);
        }
        if (interrupted || now - done.startNanos() > STALE_NANOS) {
            long nowMillis = surveyedMillis + TimeUnit.NANOSECONDS.toMillis(now - done.startNanos());
            topics.forEach(topic -> topic.startQuietOver(nowMillis));
        } else if (!bounded && !topics.isEmpty()) {
            topics.forEach(topic -> topic.markIdle(surveyedMillis, processor));
            processor.advanceClock(TimeUnit.MILLISECONDS.toMicros(surveyedMillis));
        }
        interrupted = false;
        if (topics.stream().allMatch(topic -> topic.open().stream().allMatch(PartitionReader::isAtEnd))) {
            retry.succeeded();
            trouble = null;
        }
    }

    private void planSurvey(Processor processor) {
        long dueMillis = Math.ceilDiv(processor.nextFlushTime(), 1000);
        for (TopicReader topic : topics) {
            dueMillis = Math.min(dueMillis, topic.nextIdleMillis());
        }
        long waitMillis = Math.max(MIN_SURVEY_INTERVAL_MILLIS, dueMillis - surveyedMillis);
        // The end of a long poll brings a survey anyway.
        surveyDueNanos = bounded || waitMillis > 2 * Limits.WAIT.toMillis()
                ? OptionalLong.empty()
                : OptionalLong.of(surveyedNanos + TimeUnit.MILLISECONDS.toNanos(waitMillis));
    }

    private void feed(PartitionReader partition, Processor processor, BooleanSupplier enough) {
        Lot lot = partition.lot();
        long reached = processor.take(lot, enough);
        partition.advanceTo(reached);
        midway = reached < lot.until();
        topics.get(partition.source).advanced(lot, processor);
    }

    /** A lot waits only for what was published before it came, or a partition that never rests would starve it. */
    private @Nullable PartitionReader choose(Processor processor) {
        Comparator<PartitionReader> order = Comparator.<PartitionReader, Boolean>comparing(
                        partition -> !topics.get(partition.source).source.table())
                .thenComparingLong(partition -> processor.watermark(partition.source, partition.partition))
                .thenComparingLong(PartitionReader::lastPublishMillis);
        List<PartitionReader> unread = topics.stream()
                .flatMap(topic -> topic.open().stream())
                .filter(PartitionReader::hasUnread)
                .sorted(order)
                .toList();
        long cleared = surveyedArrivals;
        for (PartitionReader partition : unread) {
            if (partition.hasLot(cleared)) {
                return partition;
            }
            cleared = Math.min(cleared, partition.caughtUpArrivals());
        }
        return unread.isEmpty() ? null : unread.getFirst();
    }
}
