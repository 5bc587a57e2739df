package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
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
