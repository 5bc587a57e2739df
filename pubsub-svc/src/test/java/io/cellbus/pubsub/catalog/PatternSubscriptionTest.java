package io.cellbus.pubsub.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.platform.Names;
import io.cellbus.platform.auth.TopicPattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PatternSubscriptionTest {
    @Property(tries = 3000, seed = "5")
    void theRegexMatchesWhatThePatternDoesExceptDerivedNames(
            @ForAll("patterns") String pattern, @ForAll("names") String name) {
        assertThat(("." + name).matches(PatternSubscription.regexOf(pattern)))
                .isEqualTo(TopicPattern.parse(pattern).matches(name) && !Names.isDerived(name));
    }

    @Provide
    Arbitrary<String> patterns() {
        return dotted("a", "a-a", "*", "#");
    }

    @Provide
    Arbitrary<String> names() {
        return dotted("a", "a", "aa", "a-a", "a-a", "a:dead:a");
    }

    private static Arbitrary<String> dotted(String... words) {
        return Arbitraries.of(words).list().ofMinSize(1).ofMaxSize(4).map(chosen -> String.join(".", chosen));
    }
}
