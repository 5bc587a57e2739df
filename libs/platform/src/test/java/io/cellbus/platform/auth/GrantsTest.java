package io.cellbus.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableSetMultimap;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Grant;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrantsTest {
    @Provide
    Arbitrary<List<String>> patterns() {
        return Arbitraries.of("a", "b", "*", "#").list().ofMinSize(1).ofMaxSize(6);
    }

    @Provide
    Arbitrary<List<String>> names() {
        return Arbitraries.of("a", "b").list().ofMinSize(1).ofMaxSize(6);
    }

    @Property(tries = 3000, seed = "2")
    void aPatternMatchesAsItsDefinitionSays(
            @ForAll("patterns") List<String> pattern, @ForAll("names") List<String> name) {
        assertThat(TopicPattern.parse(String.join(".", pattern)).matches(String.join(".", name)))
                .isEqualTo(matches(pattern, name));
    }

    @Property(tries = 100, seed = "3")
    void grantsComeBackFromTheirEntries(
            @ForAll("patterns") List<String> published, @ForAll("patterns") List<String> managed) {
        Grants grants = new Grants(ImmutableSetMultimap.of(
                Action.PUBLISH, new TopicPattern(published), Action.MANAGE, new TopicPattern(managed)));

        assertThat(Grants.of(grants.entries())).isEqualTo(grants);
    }

    private static boolean matches(List<String> pattern, List<String> name) {
        if (pattern.isEmpty()) {
            return name.isEmpty();
        }
        List<String> restOfPattern = pattern.subList(1, pattern.size());
        String word = pattern.getFirst();
        if (word.equals("#") && matches(restOfPattern, name)) {
            return true;
        }
        return !name.isEmpty()
                && List.of("#", "*", name.getFirst()).contains(word)
                && matches(word.equals("#") ? pattern : restOfPattern, name.subList(1, name.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "orders*", "a..b", "a.", "a b", "a:dead:s"})
    void aMalformedPatternIsRefused(String pattern) {
        assertThatThrownBy(() -> TopicPattern.parse(pattern)).hasMessageContaining("is not a topic pattern");
    }

    @Test
    void deadLettersFallUnderTheirOriginAndNotUnderTheSubscriptionsName() {
        Grants grants = grant(Action.CONSUME, "*.public");

        assertThat(grants.allow(Action.CONSUME, "news.public:dead:mailer")).isTrue();
        assertThat(grants.allow(Action.CONSUME, "secret:dead:x.public")).isFalse();
    }

    @Test
    void grantsIncludeOnlyWhatTheyHold() {
        assertThat(grant(Action.PUBLISH, "#").include(grant(Action.PUBLISH, "a.*")))
                .isTrue();
        assertThat(grant(Action.PUBLISH, "a.*").include(grant(Action.PUBLISH, "a.#")))
                .isFalse();
        assertThat(grant(Action.MANAGE, "#").include(grant(Action.CONSUME, "a")))
                .isFalse();
    }

    private static Grants grant(Action action, String topics) {
        return Grants.parse(
                List.of(Grant.newBuilder().addActions(action).setTopics(topics).build()));
    }
}
