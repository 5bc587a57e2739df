package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.call;
import static io.cellbus.engine.flow.Plans.field;
import static io.cellbus.engine.flow.Plans.literal;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.expr.value.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** However the input is batched, chunked, spread over threads and cut by saves, the output is the same. */
class DeterminismTest {
    private static final long PUBLISH_MILLIS = 1_000_000;

    enum Shape {
        STATELESS,
        WINDOWS,
        KEYED_TABLE,
        UNKEYED_TABLE
    }

    private record Outcome(List<String> messages, List<Rejection> rejections, Counters counters) {
        Outcome(Driver driver) {
            this(driver.finish().take(), driver.rejections(), driver.flow().counters());
        }
    }

    @Property(tries = 120, seed = "7")
    void outputDependsOnTheMessagesAlone(@ForAll Shape shape, @ForAll long seed) {
        Random random = new Random(seed);
        Plan plan = planOf(shape);
        List<Message> messages = messages(random, random.nextInt(10) == 0 ? 3000 : 200);
        Outcome plain = new Outcome(new Driver(plan).chunksOf(1).send("s", 0, PUBLISH_MILLIS, messages));

        try (ExecutorService threads = Executors.newFixedThreadPool(1 + random.nextInt(3))) {
            Executor never = task -> {};
            Driver driver = new Driver(plan, Budget.unlimited(), random.nextInt(4) == 0 ? never : threads);
            runInSteps(driver, batches(messages, random), messages.size(), random);

            assertThat(new Outcome(driver)).isEqualTo(plain);
        }
        assertThat(plain.messages()).isNotEmpty();
    }

    @Property(tries = 30, seed = "7")
    void windowsDoNotDependOnHowPartitionsInterleave(@ForAll long seed) {
        Random random = new Random(seed);
        List<List<Message>> partitions = List.of(messages(random, 200), messages(random, 200));
        Driver inTurn = new Driver(planOf(Shape.WINDOWS)).partitions("s", 2);
        Driver mixed = new Driver(planOf(Shape.WINDOWS)).partitions("s", 2);

        inTurn.send("s", 0, PUBLISH_MILLIS, partitions.get(0)).send("s", 1, PUBLISH_MILLIS, partitions.get(1));
        for (int[] sent = {0, 0}; sent[0] + sent[1] < 400; ) {
            int partition = random.nextInt(2);
            int from = sent[partition];
            sent[partition] = Math.min(200, from + random.nextInt(30));
            mixed.send("s", partition, PUBLISH_MILLIS, partitions.get(partition).subList(from, sent[partition]));
        }

        assertThat(mixed.finish().take()).isEqualTo(inTurn.finish().take());
        assertThat(mixed.rejections()).containsExactlyInAnyOrderElementsOf(inTurn.rejections());
        assertThat(mixed.flow().counters().late()).isPositive();
    }

    private static void runInSteps(Driver driver, List<StoredBatch> batches, long end, Random random) {
        for (long position = 0; position < end; ) {
            int chunkMessages = 1 << random.nextInt(11);
            try (Feed feed = driver.flow().feed(0, 0, batches, position, Long.MAX_VALUE, chunkMessages)) {
                for (int chunks = random.nextInt(40); chunks > 0 && feed.next(); chunks--) {
                    position = feed.position();
                }
            }
            if (random.nextBoolean()) {
                driver.restore(random.nextInt(4) == 0);
            }
        }
    }

    private static Plan planOf(Shape shape) {
        SourceColumn n = field("n", Term.Type.INTEGER);
        SourceColumn text = field("text", Term.Type.TEXT);
        return switch (shape) {
            case STATELESS -> computed(Plans.scan(n, text)).build();
            case WINDOWS ->
                computed(Plans.scan(n, field("t", Term.Type.TIMESTAMP)).eventTime(1, Times.SECOND))
                        .countByWindow(1, 2 * Times.SECOND)
                        .build();
            case KEYED_TABLE -> Plans.table(n, text).select(0, 2, 3).keyedBy(0).build();
            case UNKEYED_TABLE -> computed(Plans.table(n, text).select(2, 3)).build();
        };
    }

    /** Drops some rows, fails in some, and computes text. */
    private static Plans computed(Plans plans) {
        Term n = plans.column(0);
        Term three = literal(Term.Type.INTEGER, "3");
        return plans.calc(
                call(Term.Function.NOT_EQUAL, n, three),
                call(Term.Function.DIVIDE, three, n),
                plans.column(1),
                call(Term.Function.CONCAT, n, plans.column(1)));
    }

    private static List<Message> messages(Random random, int count) {
        List<Message> messages = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            long time = random.nextInt(50) == 0 ? 100 * PUBLISH_MILLIS : 200L * i - random.nextInt(5000);
            String n = random.nextInt(30) == 0 ? "1.5" : Integer.toString(random.nextInt(5));
            String json = "{\"t\":" + time + ",\"n\":" + n + ",\"text\":\"\\n" + random.nextInt(2) + "\"}";
            String key = "k" + random.nextInt(20);
            messages.add(
                    switch (random.nextInt(20)) {
                        case 0 -> Message.tombstone(key);
                        case 1 ->
                            Message.text(json.substring(random.nextInt(2))).withKey(key);
                        default -> Message.json(json).withKey(key);
                    });
        }
        return messages;
    }

    private static List<StoredBatch> batches(List<Message> messages, Random random) {
        List<StoredBatch> batches = new ArrayList<>();
        for (int from = 0, to; from < messages.size(); from = to) {
            to = Math.min(messages.size(), from + (1 << random.nextInt(12)));
            BatchBuilder records = new BatchBuilder(0);
            messages.subList(from, to).forEach(records::add);
            Batch batch = records.build(random.nextBoolean() ? Codec.LZ4 : Codec.NONE, Producer.NONE);
            batches.add(StoredBatch.newBuilder()
                    .setFirstOffset(from)
                    .setPublishTimeMillis(PUBLISH_MILLIS)
                    .setData(batch.bytes().toByteString())
                    .build());
        }
        return batches;
    }
}
