package io.cellbus.platform.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SubjectTrieTest {
    private static final List<String> WORDS = List.of("a", "b", "", "é", "a*", "*", "#", "#");

    private record Binding(String pattern, int value) {}

    @Property(tries = 300, seed = "4")
    void agreesWithBruteForceThroughAddsAndRemoves(@ForAll long seed) {
        Random random = new Random(seed);
        SubjectTrie<Integer> trie = new SubjectTrie<>();
        List<Binding> bound = new ArrayList<>();
        for (int step = 0; step < 60; step++) {
            Binding binding = bound.isEmpty() || random.nextInt(4) > 0
                    ? new Binding(text(random), random.nextInt(12))
                    : bound.get(random.nextInt(bound.size()));
            if (random.nextInt(3) > 0) {
                trie.add(binding.pattern(), binding.value());
                bound.add(binding);
            } else {
                trie.remove(binding.pattern(), binding.value());
                bound.removeIf(binding::equals);
            }
            String subject = text(random);
            assertThat(match(trie, subject))
                    .as("\"%s\" against %s", subject, bound)
                    .isEqualTo(bound.stream()
                            .filter(each -> bruteForce(words(each.pattern()), words(subject)))
                            .map(Binding::value)
                            .distinct()
                            .sorted()
                            .toList());
        }
        bound.forEach(binding -> trie.remove(binding.pattern(), binding.value()));
        assertThat(trie.isEmpty()).isTrue();
    }

    @Test
    void theEmptySubjectHasNoWordsButEmptyWordsCount() {
        SubjectTrie<String> trie = new SubjectTrie<>();
        List.of("", "#", "*", "*.*", "a.*", "a*").forEach(pattern -> trie.add(pattern, pattern));

        assertThat(match(trie, "")).containsExactly("", "#");
        assertThat(match(trie, ".")).containsExactly("#", "*.*");
        assertThat(match(trie, "a.")).containsExactly("#", "*.*", "a.*");
        assertThat(match(trie, "ab")).containsExactly("#", "*");
    }

    @Test
    void manyHashesDoNotBacktrack() {
        SubjectTrie<String> trie = new SubjectTrie<>();
        trie.add("#.#.a.".repeat(150) + "b", "ends in b");
        trie.add("#.".repeat(500) + "a", "ends in a");

        assertThat(match(trie, "a.".repeat(500) + "a")).containsExactly("ends in a");
    }

    private static <V> List<V> match(SubjectTrie<V> trie, String subject) {
        byte[] padded = ("x." + subject + "y.").getBytes(UTF_8);
        List<V> found = new ArrayList<>();
        trie.match(padded, 2, padded.length - 4, found::add);
        assertThat(trie.matchesAny(padded, 2, padded.length - 4)).isEqualTo(!found.isEmpty());
        return found.stream().sorted().toList();
    }

    private static String text(Random random) {
        return String.join(
                ".",
                random.ints(random.nextInt(6), 0, WORDS.size())
                        .mapToObj(WORDS::get)
                        .toList());
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("\\.", -1));
    }

    private static boolean bruteForce(List<String> pattern, List<String> subject) {
        if (pattern.isEmpty()) {
            return subject.isEmpty();
        }
        String word = pattern.getFirst();
        List<String> rest = pattern.subList(1, pattern.size());
        if (word.equals("#")) {
            return IntStream.rangeClosed(0, subject.size())
                    .anyMatch(taken -> bruteForce(rest, subject.subList(taken, subject.size())));
        }
        return !subject.isEmpty()
                && (word.equals("*") || word.equals(subject.getFirst()))
                && bruteForce(rest, subject.subList(1, subject.size()));
    }
}
