package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.field;
import static io.cellbus.engine.flow.Plans.metadata;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.sink.Rejection;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            INTEGER   | 0 | 0 | -9223372036854775808        | -9223372036854775808
            INTEGER   | 0 | 0 | "12"                        | 12
            INTEGER   | 0 | 0 | 1.2e1                       | 12
            INTEGER   | 8 | 0 | -128                        | -128
            INTEGER   | 0 | 0 | null                        | null
            DECIMAL   | 0 | 0 | 1e-20                       | 0.00000000000000000001
            DECIMAL   | 5 | 2 | 999.5                       | 999.50
            DECIMAL   | 5 | 2 | -0.005                      | -0.01
            DOUBLE    | 0 | 0 | "2.5"                       | 2.5
            DOUBLE    | 0 | 0 | 3                           | 3.0
            BOOLEAN   | 0 | 0 | "TRUE"                      | true
            BOOLEAN   | 0 | 0 | false                       | false
            TEXT      | 0 | 0 | 12.50                       | "12.50"
            TEXT      | 0 | 0 | true                        | "true"
            TEXT      | 2 | 0 | "\\u00e9\\n"                | "é\\n"
            TIMESTAMP | 0 | 0 | 1500                        | "1970-01-01T00:00:01.500Z"
            TIMESTAMP | 0 | 0 | "1709202030500"             | "2024-02-29T10:20:30.500Z"
            TIMESTAMP | 0 | 0 | "2024-02-29 01:00:00+02:00" | "2024-02-28T23:00:00Z"
            DATE      | 0 | 0 | "2024-02-29"                | "2024-02-29"
            JSON      | 0 | 0 | { "a b" : [1, "\\" ]"] }    | {"a b":[1,"\\" ]"]}
            JSON      | 0 | 0 | "a\\/b"                     | "a/b"
            """)
    void valuesThatFit(Term.Type type, int precision, int scale, String value, String expected) {
        Driver driver = Plans.scan(field("x", type, precision, scale)).drive().send("s", "{\"X\": " + value + " }");

        assertThat(driver.take()).containsExactly("{\"a\":" + expected + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            INTEGER   | 0 | 0 | 1.5                 | the number 1.5
            INTEGER   | 0 | 0 | "1.5"               | the text "1.5"
            INTEGER   | 0 | 0 | "x"                 | the text "x"
            INTEGER   | 0 | 0 | true                | the boolean true
            INTEGER   | 0 | 0 | 9223372036854775808 | the number 9223372036854775808
            INTEGER   | 8 | 0 | 128                 | the number 128
            DECIMAL   | 5 | 2 | 1000                | the number 1000
            DECIMAL   | 0 | 0 | 1e999               | the number 1e999
            DOUBLE    | 0 | 0 | []                  | an array
            BOOLEAN   | 0 | 0 | 1                   | the number 1
            TEXT      | 2 | 0 | "abc"               | the text "abc"
            TIMESTAMP | 0 | 0 | "2023-02-29"        | the text "2023-02-29"
            TIMESTAMP | 0 | 0 | 1700000000000000    | the number 1700000000000000
            TIMESTAMP | 0 | 0 | "20240229"          | the text "20240229"
            TIMESTAMP | 0 | 0 | {}                  | an object
            """)
    void valuesThatDoNot(Term.Type type, int precision, int scale, String value, String found) {
        Driver driver = Plans.scan(field("x", type, precision, scale)).drive().send("s", "{\"x\":" + value + "}");

        assertThat(driver.take()).isEmpty();
        assertThat(driver.rejections())
                .extracting(Rejection::reason)
                .containsExactly("Column x is " + type + ", but the message has " + found + ".");
    }

    @Test
    void anUndecodableMessageIsSetAsideWholeAndTheQueryGoesOn() {
        Message bad = Message.json("{\"n\":\"x\",\"m\":{\"k\":\"y\"}}")
                .withKey("k")
                .withHeader("h", "v")
                .withId("id");
        Driver driver = Plans.scan(field("n", Term.Type.INTEGER), field("m.k", Term.Type.INTEGER))
                .drive();

        driver.send("s", 2, 0, List.of(Message.json("{\"n\":1}"), bad, Message.text("n=2"), Message.json("{\"m\":4}")));
        driver.send("s", "{\"m\":{\"k\":5},\"unread\":[]}");

        assertThat(driver.take()).containsExactly("{\"a\":1,\"b\":null}", "{\"a\":null,\"b\":5}");
        assertThat(driver.rejections())
                .extracting(Rejection::describe)
                .containsExactly(
                        "Stream s, partition 2, offset 1: Column n is INTEGER, but the message has the text \"x\".",
                        "Stream s, partition 2, offset 2: The payload is not JSON.",
                        "Stream s, partition 2, offset 3: Column m.k is INTEGER, but its path leads through a value"
                                + " that has no such field or element.");
        assertThat(driver.rejections().getFirst().message()).isEqualTo(bad);
        assertThat(driver.flow().counters()).isEqualTo(new Counters(5, 2, 0, 3, 0, 0, 0));
    }

    @Test
    void textAndBytesThatHoldJsonAreReadAndTombstonesAreSkipped() {
        Driver driver = Plans.scan(field("n", Term.Type.INTEGER)).drive();

        driver.send(
                "s",
                0,
                0,
                List.of(
                        Message.text("\ufeff{\"n\": 1}\r\n"),
                        Message.tombstone("k"),
                        Message.bytes("{\"n\":2}".getBytes(StandardCharsets.UTF_8))));

        assertThat(driver.take()).containsExactly("{\"a\":1}", "{\"a\":2}");
        assertThat(driver.rejections()).isEmpty();
    }

    @Test
    void oneFieldGivesColumnsOfSeveralTypes() {
        Driver driver = Plans.scan(
                        field("t", Term.Type.INTEGER), field("t", Term.Type.TIMESTAMP), field("t", Term.Type.TEXT))
                .drive();

        assertThat(driver.send("s", "{\"t\":1000}").take())
                .containsExactly("{\"a\":1000,\"b\":\"1970-01-01T00:00:01Z\",\"c\":\"1000\"}");
    }

    @Test
    void anArrayColumnTakesOnlyArrays() {
        SourceColumn tags = field("tags", Term.Type.JSON).toBuilder()
                .setDeclaredType("ARRAY<VARCHAR>")
                .build();
        Driver driver = Plans.scan(tags).drive().send("s", "{\"tags\":\"x\"}", "{\"tags\":[]}", "{}");

        assertThat(driver.take()).containsExactly("{\"a\":[]}", "{\"a\":null}");
        assertThat(driver.rejections())
                .extracting(Rejection::reason)
                .containsExactly("Column tags is ARRAY<VARCHAR>, but the message has the text \"x\".");
    }

    @Test
    void metadataNeedsNoJsonPayload() {
        SourceColumn retries = field("retries", Term.Type.INTEGER).toBuilder()
                .setTerm(Term.newBuilder().setHeader("retries"))
                .build();
        Driver driver = Plans.scan(
                        metadata(SourceColumn.Metadata.PARTITION, Term.Type.INTEGER),
                        metadata(SourceColumn.Metadata.OFFSET, Term.Type.INTEGER),
                        metadata(SourceColumn.Metadata.PUBLISH_TIME, Term.Type.TIMESTAMP),
                        metadata(SourceColumn.Metadata.HEADERS, Term.Type.JSON),
                        metadata(SourceColumn.Metadata.KEY_BYTES, Term.Type.TEXT),
                        retries)
                .drive();
        Message full = Message.text("")
                .withHeader("retries", "3")
                .withHeader("q\"", "")
                .withKey("k");

        driver.send(
                "s",
                1,
                2000,
                List.of(Message.text("x"), full, Message.tombstone("k").withHeader("retries", "x")));

        assertThat(driver.take()).containsExactly("""
                {"a":1,"b":0,"c":"1970-01-01T00:00:02Z","d":{},"e":null,"f":null}""", """
                {"a":1,"b":1,"c":"1970-01-01T00:00:02Z","d":{"retries":"3","q\\"":""},"e":"k","f":3}""");
        assertThat(driver.rejections()).isEmpty();
    }

    @Test
    void aFeedKeepsToItsOffsetsAcrossGaps() {
        BatchBuilder one = new BatchBuilder(0);
        one.add(Message.json("{}"));
        RecordReader record = one.build(Codec.NONE, Producer.NONE).reader();
        record.next();
        BatchBuilder gapped = new BatchBuilder(0);
        IntStream.of(0, 0, 3, 0, 5).forEach(gap -> gapped.add(record, gap));
        StoredBatch stored = StoredBatch.newBuilder()
                .setFirstOffset(10)
                .setData(gapped.build(Codec.NONE, Producer.NONE).bytes().toByteString())
                .build();
        Driver driver = Plans.scan(metadata(SourceColumn.Metadata.OFFSET, Term.Type.INTEGER))
                .drive();

        List<Long> positions = new ArrayList<>();
        try (Feed feed = driver.flow().feed(0, 0, List.of(stored), 11, 22, 2)) {
            while (feed.next()) {
                positions.add(feed.position());
            }
        }

        assertThat(driver.take()).containsExactly("{\"a\":11}", "{\"a\":15}", "{\"a\":16}");
        assertThat(positions).containsExactly(16L, 17L);
    }
}
