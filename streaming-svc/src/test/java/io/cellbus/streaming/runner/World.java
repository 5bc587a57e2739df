package io.cellbus.streaming.runner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.LongMath;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.QueryRun;
import io.cellbus.api.stored.StoredQuery;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.QueryStatus;
import io.cellbus.platform.Futures;
import io.cellbus.platform.relay.Outlet;
import io.cellbus.platform.resource.Resource;
import io.cellbus.sql.query.QueryPlanner;
import io.cellbus.sql.query.StreamColumns;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.CheckpointStore;
import io.cellbus.streaming.input.Upstream;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One saved query on models, with a clock of its own. It writes the topic "out". The streams "a" and "b" and the table
 * "t" read the topics of their names, and have the columns k, v, pad and ts.
 */
final class World implements Surroundings {
    static final long START_MILLIS = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    final Random random;
    final ModelTopics topics;
    final ModelStore store = new ModelStore();
    long idleSeconds;
    long maxStateBytes = 64L * Limits.MIB;
    int overflows;
    private final Chunking chunking = new Chunking();
    final Commons commons;
    private @Nullable SavedQuery query;
    private @Nullable Attempt attempt;
    private long nanos;
    private long version;
    private boolean woken;
    private long dueNanos;

    World(long seed) {
        random = new Random(seed);
        topics = new ModelTopics(random, this::millis);
        // Time passes as it is asked for, which ends turns at odd places.
        commons = new Commons(
                1024L * Limits.MIB,
                count -> Runnable::run,
                null,
                () -> nanos += topics.faulty ? random.nextInt(8_000_000) : 0,
                new SimpleMeterRegistry());
        List.of("a", "b", "t", "out").forEach(topics::topic);
    }

    long millis() {
        return START_MILLIS + TimeUnit.NANOSECONDS.toMillis(nanos);
    }

    /** The event time is in seconds from a day before the start. */
    static Message row(String key, long value, long second) {
        return Message.json("{\"k\":\"%s\",\"v\":%d,\"ts\":%d}"
                        .formatted(key, value, START_MILLIS + 1000 * (second - 86_400)))
                .withKey(key);
    }

    void publish(String topic, int partition, Message... messages) {
        topics.publish(topic, partition, List.of(messages));
    }

    Plan plan(String sql) {
        return QueryPlanner.plan(sql, this::stream, false).plan();
    }

    private StreamSource stream(String name) {
        return StreamSource.newBuilder()
                .setStream(name)
                .setTopic(name)
                .setTable(name.equals("t"))
                .addColumns(StreamColumns.compile("ts", "TIMESTAMP", ""))
                .addColumns(StreamColumns.compile("k", "VARCHAR", ""))
                .addColumns(StreamColumns.compile("v", "BIGINT", ""))
                .addColumns(StreamColumns.compile("pad", "VARCHAR", ""))
                .setEventTime(0)
                .setLateness(TimeUnit.SECONDS.toMicros(5))
                .setIdleTimeout(TimeUnit.SECONDS.toMicros(idleSeconds))
                .setMaxAhead(TimeUnit.MINUTES.toMicros(15))
                .build();
    }

    /** Saves a new run, which goes on from the last one's place if {@code continued}. */
    void save(String sql, boolean continued) {
        crash();
        version++;
        Query spec = Query.newBuilder()
                .setName("q")
                .setInto("out")
                .setMaxStateBytes(maxStateBytes)
                .build();
        StoredQuery stored = StoredQuery.newBuilder()
                .setRun(QueryRun.newBuilder()
                        .setId(version)
                        .setOrigin(
                                continued
                                        ? load().orElseThrow().stored().getRun().getOrigin()
                                        : version)
                        .setPlan(plan(sql)))
                .build();
        query = new SavedQuery(new Resource<>(1, "w", "q", 0, version, stored, ByteString.EMPTY, Instant.EPOCH), spec);
    }

    void crash() {
        store.finishCommit(random.nextBoolean());
        if (attempt != null) {
            attempt.close();
            assertThat(commons.pool.used()).isZero();
        }
        attempt = null;
    }

    /** Steps the query only if its thread would be awake. */
    boolean stepQuery() {
        if (attempt == null) {
            attempt = new Attempt(
                    load().orElseThrow(), this, commons, chunking, new Attempt.Signals(() -> {}, () -> woken = true));
        } else if (!woken && nanos < dueNanos) {
            return false;
        }
        woken = false;
        try {
            boolean worked = attempt.step();
            woken |= worked;
            dueNanos = LongMath.saturatedAdd(nanos, attempt.nanosUntilDue());
        } catch (Chunking.Overflow e) {
            overflows++;
            crash();
        }
        return true;
    }

    /** Lets all happen that is due within this time. */
    void pass(Duration time) {
        long endNanos = nanos + time.toNanos();
        while (nanos < endNanos) {
            for (boolean busy = true; busy; ) {
                busy = stepQuery();
                busy |= topics.serveOne();
                busy |= store.finishCommit(true);
            }
            nanos += TimeUnit.MILLISECONDS.toNanos(100);
        }
    }

    void passSeconds(long seconds) {
        pass(Duration.ofSeconds(seconds));
    }

    /** The query does not run meanwhile. */
    void skipSeconds(long seconds) {
        nanos += TimeUnit.SECONDS.toNanos(seconds);
    }

    List<Message> messagesIn(String topic) {
        return topics.topics.getOrDefault(topic, new ModelTopics.Topic()).messages;
    }

    List<String> output() {
        return messagesIn("out").stream().map(Message::payloadText).toList();
    }

    QueryStatus.Builder status() {
        Future<QueryStatus.Builder> status =
                QueryStatuses.of(load().orElseThrow(), store.checkpoint, Optional.empty(), topics, true);
        while (!status.isComplete()) {
            topics.serveOne();
        }
        return Futures.await(status);
    }

    @Override
    public CheckpointStore checkpoints() {
        return store;
    }

    @Override
    public Upstream upstream() {
        return topics;
    }

    @Override
    public Outlet outlet() {
        return topics;
    }

    @Override
    public Optional<SavedQuery> load() {
        return Optional.ofNullable(query);
    }

    @Override
    public Optional<String> missingGrant(SavedQuery saved) {
        return Optional.empty();
    }

    @Override
    public void dropOtherHolds(SavedQuery saved) {}

    @Override
    public void hold(SavedQuery saved, boolean rewind) {}

    /** Retention takes all that it may, so a release that comes too soon shows as a loss. */
    @Override
    public void release(List<TopicPosition> positions) {
        for (TopicPosition position : positions) {
            for (int i = 0; topics.faulty && i < position.getPartitionsCount(); i++) {
                topics.topic(position.getTopic()).partitions.get(i).start =
                        position.getPartitions(i).getOffset();
            }
        }
    }
}
