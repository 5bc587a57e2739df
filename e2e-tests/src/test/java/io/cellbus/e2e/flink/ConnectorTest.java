package io.cellbus.e2e.flink;

import static io.cellbus.e2e.fixture.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.v1.Topic;
import io.restassured.path.json.JsonPath;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The connector's jar as it ships, in a Flink that has no other Cellbus class. */
class ConnectorTest extends FlinkTest {
    private static final String CHECKPOINTS = "SET 'execution.checkpointing.interval' = '100ms';\n";
    private static final String BOUNDED = "'scan.bounded' = 'true'";

    @Test
    void storesEachRowOnceThroughFailuresWhoseReplayDiffers() throws IOException {
        api.createTopic("in", 4);
        api.createTopic("out", 3);
        publish("in", IntStream.range(0, 3500).mapToObj(n -> json("{'n':%d}", n).withKey("" + n)));

        run(CHECKPOINTS + """
                SET 'parallelism.default' = '2';
                SET 'restart-strategy.type' = 'fixed-delay';
                SET 'restart-strategy.fixed-delay.attempts' = '3';
                SET 'restart-strategy.fixed-delay.delay' = '10ms';
                CREATE TABLE numbers (n BIGINT) %s;
                CREATE TABLE copies (n BIGINT, failures INT, k STRING METADATA FROM 'key') %s;
                INSERT INTO copies SELECT n, stumble(n), UUID() FROM numbers;
                """.formatted(on("in", BOUNDED), on("out")));

        List<Message> copies = read("out");
        assertThat(copies).extracting(Message::form).containsOnly(Form.JSON);
        assertThat(copies.stream().map(copy -> field(copy, "n")).sorted())
                .isEqualTo(IntStream.range(0, 3500).boxed().toList());
        assertThat(copies).extracting(copy -> field(copy, "failures")).contains(0, 3);
    }

    @Test
    void writesAndReadsUpsertsAndTombstones() throws IOException {
        api.createTopic("clicks", 1);
        cellbus.putTopic(Topic.newBuilder()
                .setName("rare")
                .setPartitions(2)
                .setCompacted(true)
                .build());
        publish("clicks", Stream.of("a", "b", "a", "c", "a", "b").map(page -> json("{'page':'%s'}", page)));

        List<String> rows = run(CHECKPOINTS + """
                CREATE TABLE clicks (page STRING) %s;
                CREATE TABLE rare (page STRING, n BIGINT, PRIMARY KEY (page) NOT ENFORCED) %s;
                INSERT INTO rare SELECT page, COUNT(*) FROM clicks GROUP BY page HAVING COUNT(*) < 3;
                SELECT * FROM rare;
                """.formatted(on("clicks", BOUNDED), on("rare", BOUNDED)));

        assertThat(rows).containsExactlyInAnyOrder("b|2", "c|1");
        assertThat(cellbus.latest("rare", "a")).isEmpty();
        assertThat(cellbus.latest("rare", "b").orElseThrow().message().payloadText())
                .isEqualTo("{\"page\":\"b\",\"n\":2}");
    }

    @Test
    void aBatchJobCarriesMetadataInAnotherFormat() throws IOException {
        api.createTopic("in", 1);
        api.createTopic("out", 1);
        Message row = Message.text("7,seven").withKey("k").withSubject("a.b").withHeader("h", "v");
        publish("in", Stream.of(Message.text("0,zero"), row.withId("i")));
        String columns = """
                (n INT, word STRING, `key` STRING METADATA, subject STRING METADATA,
                headers MAP<STRING, STRING> METADATA, id STRING METADATA VIRTUAL, `offset` BIGINT METADATA VIRTUAL,
                `partition` INT METADATA VIRTUAL, t TIMESTAMP_LTZ(3) METADATA FROM 'publish-time' VIRTUAL)""";

        List<String> rows = run("""
                SET 'execution.runtime-mode' = 'batch';
                CREATE TABLE a %s %s;
                CREATE TABLE b %1$s %s;
                INSERT INTO b SELECT n, word, `key`, subject, headers FROM a WHERE n > 0;
                SELECT * FROM a WHERE n > 0;
                """.formatted(columns, on("in", "'format' = 'csv'"), on("out", "'format' = 'csv'")));

        assertThat(rows)
                .containsExactly("7|seven|k|a.b|{h=v}|i|1|0|"
                        + api.read("in", 0).getLast().published());
        assertThat(read("out"))
                .singleElement()
                .usingRecursiveComparison()
                .ignoringFields("form", "payload", "key")
                .isEqualTo(row);
        assertThat(read("out").getFirst().payloadText()).isEqualTo("7,seven");
        assertThat(read("out").getFirst().key()).isEqualTo(row.key());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'scan.parallelism' = '4'",
                "'scan.watermark.alignment.group' = 'g', 'scan.watermark.alignment.max-drift' = '1s',"
                        + " 'scan.watermark.alignment.update-interval' = '50ms'"
            })
    void aSlowPartitionHoldsItsWindowOpenAndAReaderWithNoneDoesNot(String readers) throws IOException {
        api.createTopic("in", 3);
        api.createTopic("out", 1);
        tick(0, 0, 10);
        tick(1, 0, 10);
        tick(2, 0, 4);
        start(CHECKPOINTS + """
                SET 'pipeline.auto-watermark-interval' = '10ms';
                CREATE TABLE ticks (t TIMESTAMP_LTZ(3), WATERMARK FOR t AS t) %s;
                CREATE TABLE counts (n BIGINT) %s;
                INSERT INTO counts SELECT COUNT(*) FROM TUMBLE(TABLE ticks, DESCRIPTOR(t), INTERVAL '3' SECOND)
                GROUP BY window_start, window_end;
                """.formatted(on("in", readers), on("out")));
        await("the first window").until(() -> api.count("out") > 0);

        tick(2, 4, 10);
        List.of(0, 1, 2).forEach(partition -> tick(partition, 9, 10));

        await("three windows").until(() -> api.count("out") >= 3);
        assertThat(read("out")).extracting(count -> field(count, "n")).containsExactly(9, 9, 9);
    }

    private void tick(int partition, int fromSecond, int untilSecond) {
        String key = keyIn(partition, 3);
        publish(
                "in",
                IntStream.range(fromSecond, untilSecond)
                        .mapToObj(second ->
                                json("{'t':'2026-01-01T00:00:0%dZ'}", second).withKey(key)));
    }

    @Test
    void startsAtTheLatestAndFollowsTopicsThatGrow() throws IOException {
        api.createTopic("in", 1);
        api.createTopic("out", 1);
        publish("in", Stream.of(json("{'n':-2}")));
        start(CHECKPOINTS
                + """
                CREATE TABLE a (n INT, `key` STRING METADATA) %s;
                CREATE TABLE b (n INT, `key` STRING METADATA) %s;
                INSERT INTO b SELECT * FROM a;
                """.formatted(
                        on("in", "'scan.startup.mode' = 'latest'", "'scan.discovery-interval' = '200ms'"), on("out")));
        await("the job to start").until(() -> {
            publish("in", Stream.of(json("{'n':-1}")));
            return api.count("out") > 0;
        });

        cellbus.putTopic(Topic.newBuilder().setName("in").setPartitions(3).build());
        cellbus.putTopic(Topic.newBuilder().setName("out").setPartitions(4).build());
        publish("in", IntStream.range(0, 100).mapToObj(n -> json("{'n':%d}", n).withKey("" + n)));

        await("the copies")
                .untilAsserted(() -> assertThat(read("out").stream()
                                .map(copy -> field(copy, "n"))
                                .filter(n -> n != -1)
                                .sorted())
                        .isEqualTo(IntStream.range(0, 100).boxed().toList()));
    }

    @Test
    void keepsTheTokenOutOfPlansAndErrors() throws IOException {
        String script = CHECKPOINTS + "CREATE TABLE t (n INT) %s;\nPLAN INSERT INTO t SELECT n + 1 FROM t;";

        assertThat(send("/", script.formatted(on("t")), 200))
                .contains("token-file")
                .doesNotContain(api.token());
        assertThat(send("/", script.formatted(on("t", "'token' = '" + api.token() + "'")), 400))
                .contains("Give a 'token-file'")
                .doesNotContain(api.token());
    }

    @Test
    void saysWhyItCannotWriteOrRead() throws IOException {
        cellbus.putTopic(Topic.newBuilder().setName("table").setCompacted(true).build());
        publish("table", Stream.of(Message.text("no JSON").withKey("k")));
        String table = "SET 'restart-strategy.type' = 'none';\nCREATE TABLE t (n INT) " + on("table", BOUNDED) + ";\n";

        assertThat(send("/", table + "INSERT INTO t VALUES (1);", 400)).contains("execution.checkpointing.interval");
        assertThat(send("/", CHECKPOINTS + table + "INSERT INTO t VALUES (1);", 400))
                .contains("needs a PRIMARY KEY");
        assertThat(send("/", table + "SELECT * FROM t;", 400)).contains("Cannot decode offset 0 of partition 0");
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static Message json(String format, Object... values) {
        return Message.json(format.formatted(values).replace('\'', '"'));
    }

    private static int field(Message message, String name) {
        return JsonPath.from(message.payloadText()).getInt(name);
    }

    private static String keyIn(int partition, int partitions) {
        return IntStream.iterate(0, n -> n + 1)
                .mapToObj(Integer::toString)
                .filter(key -> Partitioner.partitionOf(Message.text("").withKey(key), partitions) == partition)
                .findFirst()
                .orElseThrow();
    }
}
