package io.cellbus.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternCoverTest {
    /** Up to a length past which four words of a pattern tell no more apart. No pattern has the word z. */
    private static final List<String> NAMES = IntStream.rangeClosed(1, 8)
            .boxed()
            .flatMap(length -> Lists.cartesianProduct(Collections.nCopies(length, List.of("a", "b", "z"))).stream())
            .map(words -> String.join(".", words))
            .toList();

    @Property(tries = 400, seed = "4")
    void patternsCoverOneExactlyWhenTheyMatchEveryNameThatItDoes(
            @ForAll("several") List<TopicPattern> held, @ForAll("patterns") TopicPattern wanted) {
        assertThat(PatternCover.covers(held, wanted))
                .isEqualTo(NAMES.stream()
                        .filter(wanted::matches)
                        .allMatch(name -> held.stream().anyMatch(pattern -> pattern.matches(name))));
    }

    @ParameterizedTest
    @CsvSource({
        "orders.#, orders.*, true",
        "orders.*, orders.#, false",
        "orders.*.#, orders.#, false",
        "orders.*.# orders, orders.#, true",
        "*.#, #, true",
        "#.*.paid, *.#.paid, true",
        "orders.eu orders.us, orders.*, false",
        "#.paid, orders.#, false"
    })
    void examples(String held, String wanted, boolean covered) {
        List<TopicPattern> patterns =
                Splitter.on(' ').splitToStream(held).map(TopicPattern::parse).toList();
        assertThat(PatternCover.covers(patterns, TopicPattern.parse(wanted))).isEqualTo(covered);
    }

    @Test
    void aQuestionThatWouldTakeExponentialWorkIsAnsweredNo() {
        List<TopicPattern> held = List.of(TopicPattern.parse("#.a" + ".*".repeat(60)), TopicPattern.parse("*.#"));
        assertThat(PatternCover.covers(held, TopicPattern.parse("#.a.".repeat(40) + "#")))
                .isFalse();
    }

    @Provide
    Arbitrary<TopicPattern> patterns() {
        return Arbitraries.of("a", "b", "*", "*", "#", "#")
                .list()
                .ofMinSize(1)
                .ofMaxSize(4)
                .map(TopicPattern::new);
    }

    @Provide
    Arbitrary<List<TopicPattern>> several() {
        return patterns().list().ofMaxSize(3);
    }
}
