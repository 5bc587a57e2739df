package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The hand-written searches and the reader of times, against the JDK's. */
class TextAndTimeTest {
    private final MessageRows rows = new MessageRows();

    @Property(seed = "1", tries = 300)
    void likeAndSimilarAgreeWithARegularExpression(@ForAll long seed) {
        Samples samples = new Samples(seed);
        String pattern = samples.several(6, "", () -> samples.pick(List.of("a", "B", "é", "😀", "%", "%", "_", "\n")));
        List<String> texts = texts(samples, 7, List.of("a", "a", "b", "B", "é", "É", "😀", "\n"));
        String regex = pattern.replace("%", ".*").replace("_", ".");
        Map.of("LIKE", "(?s)", "SIMILAR", "(?s)", "ILIKE", "(?siu)")
                .forEach((function, flags) -> assertAgrees(
                        function + "(PAYLOAD_TEXT, '" + pattern + "')",
                        texts,
                        text -> Pattern.matches(flags + regex, text) ? "TRUE" : "FALSE"));
    }

    @Property(seed = "2", tries = 200)
    void searchesAgreeWithString(@ForAll long seed) {
        Samples samples = new Samples(seed);
        List<String> pieces = List.of("aaaaaaaa", "aaaaaaaa", "a", "é");
        String sought = "a" + samples.several(6, "", () -> samples.pick(pieces));
        List<String> texts = texts(samples, 16, pieces);

        assertAgrees(
                "POSITION('" + sought + "', PAYLOAD_TEXT)", texts, text -> String.valueOf(text.indexOf(sought) + 1));
        assertAgrees(
                "REPLACE(PAYLOAD_TEXT, '" + sought + "', '-')", texts, text -> "'" + text.replace(sought, "-") + "'");
    }

    @Property(seed = "4", tries = 100)
    void regularExpressionsAndCaseAgreeWithTheJdk(@ForAll long seed) {
        Samples samples = new Samples(seed);
        String regex = "(.)" + samples.several(3, "", () -> samples.pick(List.of("a", "é?", "😀+", ".", "(?:错|ɐ)*")));
        List<String> texts = texts(samples, 9, List.of("a", "é", "😀", "错", "ɐ", "ı", "𐐨"));
        Pattern pattern = Pattern.compile(regex);

        assertAgrees(
                "REGEXP_REPLACE(PAYLOAD_TEXT, '" + regex + "', '<$1|$0>')",
                texts,
                text -> "'" + pattern.matcher(text).replaceAll("<$1|$0>") + "'");
        assertAgrees("UPPER(PAYLOAD_TEXT)", texts, text -> "'" + text.toUpperCase(Locale.ROOT) + "'");
    }

    @Property(seed = "5", tries = 300)
    void replacingEachCharacterWithItselfKeepsAnyBytes(@ForAll long seed) {
        Samples samples = new Samples(seed);
        List<String> pieces =
                List.of("61", "80", "bf", "c0", "c3", "e0", "eda0", "e99499", "f09f", "f09f9880", "f4", "ff");
        byte[] bytes = HexFormat.of().parseHex("61" + samples.several(8, "", () -> samples.pick(pieces)));

        assertThat(Trials.run(
                        "EQUAL(REGEXP_REPLACE(PAYLOAD_TEXT, '(.)(.?)', '$1$2'), PAYLOAD_TEXT)", Message.bytes(bytes)))
                .isEqualTo("TRUE");
    }

    @Property(seed = "3", tries = 50)
    void timesAgreeWithJavaTime(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> texts = random.longs(40, -62_000_000_000L, 253_000_000_000L)
                .mapToObj(second ->
                        Instant.ofEpochSecond(second, random.nextBoolean() ? 0 : random.nextInt(1_000_000_000)))
                .map(time -> time.atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(-24, 25) * 1800))
                        .toString())
                .toList();

        assertAgrees(
                "TO_TIMESTAMP(PAYLOAD_TEXT)",
                texts,
                text -> OffsetDateTime.parse(text)
                        .toInstant()
                        .truncatedTo(ChronoUnit.MICROS)
                        .toString());
    }

    private static List<String> texts(Samples samples, int most, List<String> pieces) {
        return Stream.generate(() -> samples.several(most, "", () -> samples.pick(pieces)))
                .limit(40)
                .toList();
    }

    private void assertAgrees(String source, List<String> texts, UnaryOperator<String> expected) {
        Trials.fill(rows, texts.stream().map(Message::text).toList());
        assertThat(Trials.values(Notation.expression(source), rows, new Faults()))
                .as("%s of %s", source, texts)
                .isEqualTo(texts.stream().map(expected).toList());
    }
}
