package io.cellbus.platform.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.cellbus.api.Limits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Patterns over subjects, matched as RabbitMQ's topic exchange does. Dots split words, and an empty word counts, but
 * the empty subject has no words. As a whole word, {@code *} stands for one word and {@code #} for any number.
 *
 * <p>A match visits a node at most once for each word of the subject. Matches may run at once while nobody writes.
 */
public final class SubjectTrie<V> {
    private static final Splitter DOTS = Splitter.on('.');

    private final Node<V> root = new Node<>();
    private final Map<V, Entry<V>> entries = new HashMap<>();

    private static final class Entry<V> {
        final V value;
        int patterns;

        Entry(V value) {
            this.value = value;
        }
    }

    private static final class Node<V> {
        final Map<Word, Node<V>> literals = new HashMap<>();
        final Set<Entry<V>> ending = new LinkedHashSet<>();

        @Nullable
        Node<V> star;

        @Nullable
        Node<V> hash;

        @Nullable
        Node<V> child(String word) {
            return switch (word) {
                case "*" -> star;
                case "#" -> hash;
                default -> literals.get(Word.of(word));
            };
        }

        void setChild(String word, @Nullable Node<V> child) {
            switch (word) {
                case "*" -> star = child;
                case "#" -> hash = child;
                default -> literals.compute(Word.of(word), (key, old) -> child);
            }
        }

        boolean isLeaf() {
            return star == null && hash == null && literals.isEmpty();
        }
    }

    /** Any text is a pattern, if it is no longer than a subject may be. */
    public static void requireValid(String field, String pattern) {
        Limits.requireBytes(field, pattern.getBytes(UTF_8).length, Limits.SUBJECT_BYTES);
    }

    /** Adding a pair again changes nothing. Values are told apart by {@code equals}. */
    public void add(String pattern, V value) {
        Node<V> node = root;
        for (String word : words(pattern)) {
            Node<V> child = node.child(word);
            if (child == null) {
                child = new Node<>();
                node.setChild(word, child);
            }
            node = child;
        }
        Entry<V> entry = entries.computeIfAbsent(value, Entry::new);
        if (node.ending.add(entry)) {
            entry.patterns++;
        }
    }

    public void remove(String pattern, V value) {
        Entry<V> entry = entries.get(value);
        if (entry != null && remove(root, words(pattern).iterator(), entry) && --entry.patterns == 0) {
            entries.remove(value);
        }
    }

    private boolean remove(Node<V> node, Iterator<String> words, Entry<V> entry) {
        if (!words.hasNext()) {
            return node.ending.remove(entry);
        }
        String word = words.next();
        Node<V> child = node.child(word);
        if (child == null || !remove(child, words, entry)) {
            return false;
        }
        if (child.isLeaf() && child.ending.isEmpty()) {
            node.setChild(word, null);
        }
        return true;
    }

    public boolean isEmpty() {
        return root.isLeaf() && root.ending.isEmpty();
    }

    /** Gives each value that has a matching pattern once. A length of zero or less is the empty subject. */
    public void match(byte[] array, int start, int length, Consumer<V> matched) {
        new Walk<>(array, start, length, matched).run(root);
    }

    /** Whether any pattern matches. It stops at the first. */
    public boolean matchesAny(byte[] array, int start, int length) {
        return new Walk<V>(array, start, length, null).run(root);
    }

    private static List<String> words(String pattern) {
        return pattern.isEmpty() ? List.of() : DOTS.splitToList(pattern);
    }

    /** One match. A position is where a word begins, and past {@code end} when none is left. True means stop. */
    private static final class Walk<V> {
        private final Word word;
        private final int first;
        private final int end;
        private final @Nullable Consumer<V> matched;
        private @Nullable Set<Object> met;

        Walk(byte[] array, int start, int length, @Nullable Consumer<V> matched) {
            this.word = new Word(array);
            this.first = start;
            this.end = length > 0 ? start + length : start - 1;
            this.matched = matched;
        }

        boolean run(Node<V> root) {
            return visit(root, first, false);
        }

        private boolean visit(Node<V> node, int position, boolean belowHash) {
            // A # is first met at its earliest position, and from there it tries all the later ones.
            Node<V> hash = node.hash;
            if (hash != null && (!belowHash || isNew(hash)) && visitFromEach(hash, position)) {
                return true;
            }
            if (position > end) {
                return report(node);
            }
            if (node.star == null && node.literals.isEmpty()) {
                return false;
            }
            int next = word.moveTo(position, end);
            Node<V> literal = node.literals.get(word);
            return (literal != null && visit(literal, next, belowHash))
                    || (node.star != null && visit(node.star, next, belowHash));
        }

        private boolean visitFromEach(Node<V> hash, int earliest) {
            if (!hash.isLeaf()) {
                for (int position = earliest; position <= end; position = word.moveTo(position, end)) {
                    if (visit(hash, position, true)) {
                        return true;
                    }
                }
            }
            return visit(hash, end + 1, true);
        }

        private boolean report(Node<V> node) {
            if (node.ending.isEmpty()) {
                return false;
            }
            if (matched == null) {
                return true;
            }
            for (Entry<V> entry : node.ending) {
                if (entry.patterns == 1 || isNew(entry)) {
                    matched.accept(entry.value);
                }
            }
            return false;
        }

        private boolean isNew(Object nodeOrEntry) {
            if (met == null) {
                met = new HashSet<>();
            }
            return met.add(nodeOrEntry);
        }
    }
}
