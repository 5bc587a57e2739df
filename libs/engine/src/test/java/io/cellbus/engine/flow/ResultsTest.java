package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.field;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.sink.Rejection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsTest {
    private static Message put(String key, String json) {
        return Message.json(json).withKey(key);
    }

    @Test
    void eachMessageGivesAtMostOneUpsertOfAKey() {
        Driver driver = Plans.table(field("n", Term.Type.INTEGER), field("unshown", Term.Type.INTEGER))
                .select(0, 2)
                .keyedBy(0)
                .drive();

        driver.send(
                "s",
                0,
                0,
                List.of(
                        put("k", "{\"n\":1}"),
                        put("k", "{\"n\":2}"),
                        put("k", "{\"n\":2,\"unshown\":1}"),
                        Message.tombstone("other"),
                        Message.tombstone("k")));

        assertThat(driver.take()).containsExactly("k {\"a\":\"k\",\"b\":1}", "k {\"a\":\"k\",\"b\":2}", "k");
        assertThat(driver.flow().counters().written()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            TEXT      | "a\\"b"      | a"b
            TEXT      | "12"         | 12
            TEXT      | null         | null
            TEXT      | "null"       | "null"
            TEXT      | ""           | ""
            TEXT      | "\\"a"       | "\\"a"
            DECIMAL   | 1.50         | 1.5
            TIMESTAMP | 0            | 1970-01-01T00:00:00Z
            JSON      | "a"          | a
            JSON      | "12"         | "12"
            JSON      | "true"       | "true"
            JSON      | 12           | 12
            """)
    void oneColumnIsAPlainKey(Term.Type type, String value, String key) {
        Driver driver = Plans.table(field("x", type)).select(2).keyedBy(0).drive();

        driver.send("s", 0, 0, List.of(put("k", "{\"x\":" + value + "}"), Message.tombstone("k")));

        assertThat(driver.take().getLast()).isEqualTo(key);
    }

    @Test
    void severalColumnsAreAnArrayUnlessTooLongOrNotText() {
        Driver driver = Plans.table(field("x", Term.Type.TEXT))
                .select(0, 2)
                .keyedBy(0, 1)
                .drive();

        driver.send(
                "s",
                0,
                0,
                List.of(
                        put("k", "{}"),
                        put("long", "{\"x\":\"" + "x".repeat(Limits.KEY_BYTES) + "\"}"),
                        Message.json("{}").withKey(ByteString.fromHex("fe")),
                        Message.json("{}").withKey(ByteString.fromHex("ff"))));

        List<String> messages = driver.take();
        assertThat(messages.getFirst()).startsWith("[\"k\",null] ");
        assertThat(messages.subList(1, 4)).allMatch(message -> message.startsWith("\"sha256:"));
        assertThat(driver.rows()).hasSize(4);
    }

    @Test
    void withNoUniqueKeyEachCopyOfARowHasItsOwn() {
        Driver driver = Plans.table(field("n", Term.Type.INTEGER)).select(2).drive();

        driver.send("s", 0, 0, List.of(put("x", "{\"n\":1}"), put("y", "{\"n\":1}")));
        List<String> copies = driver.take();
        driver.restore(false).send("s", 0, 0, List.of(Message.tombstone("x")));

        assertThat(copies).hasSize(2).doesNotHaveDuplicates();
        assertThat(driver.take().getFirst() + " {\"a\":1}").isEqualTo(copies.getLast());
        assertThat(driver.rows()).containsExactly("{\"a\":1}");
    }

    @Test
    void aRowTooLargeForAMessageIsReportedAndLeavesNoStaleRow() {
        String large = "{\"x\":\"" + "x".repeat(Limits.MIB) + "\"}";
        int[] repeated = IntStream.range(0, 26).map(i -> i == 0 ? 0 : 2).toArray();
        List<Message> messages = List.of(put("k", "{}"), put("k", large), put("next", "{}"));
        SourceColumn x = field("x", Term.Type.TEXT);

        Driver appends = Plans.scan(x, x, x).select(repeated).drive().send("s", 0, 0, messages);
        Driver upserts = Plans.table(x).select(repeated).keyedBy(0).drive().send("s", 0, 0, messages);

        assertThat(appends.rows()).hasSize(2);
        assertThat(upserts.rows()).singleElement().asString().contains("next");
        for (Driver driver : List.of(appends, upserts)) {
            assertThat(driver.rejections()).extracting(Rejection::kind).containsExactly(Rejection.Kind.TOO_LARGE);
            assertThat(driver.flow().counters().refused()).isEqualTo(1);
        }
    }

    @Test
    void rowsPastWhatIsSpelledAheadFollowInOrder() {
        String text = "x".repeat(100 * Limits.KIB);
        String[] messages = IntStream.range(0, 8)
                .mapToObj(n -> "{\"n\":" + n + ",\"x\":\"" + text + "\"}")
                .toArray(String[]::new);
        Driver driver = Plans.scan(field("n", Term.Type.INTEGER), field("x", Term.Type.TEXT))
                .select(0, 1, 1, 1, 1, 1, 1, 1, 1)
                .drive();

        List<String> rows = driver.send("s", messages).take();

        assertThat(rows)
                .extracting(row -> row.charAt("{\"a\":".length()))
                .containsExactlyElementsOf(Lists.charactersOf("01234567"));
        assertThat(rows).extracting(String::length).containsOnly(rows.getFirst().length());
    }
}
