package io.cellbus.platform.auth;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides whether some patterns together match every topic that another one can. It runs them as one automaton,
 * whose states are the places in their words, along every way of filling in the other's wildcards.
 */
public final class PatternCover {
    /** The ways can multiply with each {@code #}. Past this many steps the answer is no. */
    private static final int MAX_STEPS = 2000;

    private static final String END = "";
    /** It equals no literal word, so whatever matches this matches any word in its place. */
    private static final String ANY_WORD = "*";

    private final List<String> words = new ArrayList<>();
    private final BitSet starts = new BitSet();
    private final BitSet ends = new BitSet();
    private int steps;

    private PatternCover(Collection<TopicPattern> patterns) {
        for (TopicPattern pattern : patterns) {
            starts.set(words.size());
            words.addAll(pattern.words());
            ends.set(words.size());
            words.add(END);
        }
    }

    public static boolean covers(Collection<TopicPattern> held, TopicPattern wanted) {
        return held.contains(TopicPattern.ALL) || held.contains(wanted) || new PatternCover(held).covers(wanted);
    }

    private boolean covers(TopicPattern wanted) {
        // A name has at least one word.
        List<String> path = wanted.words().stream().allMatch("#"::equals) ? List.of(ANY_WORD, "#") : wanted.words();
        Set<BitSet> reached = Set.of(pastHashes(starts));
        for (String word : path) {
            Set<BitSet> next = new HashSet<>();
            for (BitSet states : reached) {
                if (word.equals("#")) {
                    while (steps <= MAX_STEPS && next.add(states)) {
                        states = after(states, ANY_WORD);
                    }
                } else {
                    next.add(after(states, word));
                }
                if (steps > MAX_STEPS) {
                    return false;
                }
            }
            reached = next;
        }
        return reached.stream().allMatch(ends::intersects);
    }

    private BitSet after(BitSet states, String word) {
        steps++;
        BitSet next = new BitSet();
        states.stream().forEach(at -> {
            String expected = words.get(at);
            if (expected.equals("#")) {
                next.set(at);
            } else if (expected.equals("*") || expected.equals(word)) {
                next.set(at + 1);
            }
        });
        return pastHashes(next);
    }

    /** Adds the places that follow a {@code #}, which may stand for no word. */
    private BitSet pastHashes(BitSet states) {
        for (int at = states.nextSetBit(0); at >= 0; at = states.nextSetBit(at + 1)) {
            if (words.get(at).equals("#")) {
                states.set(at + 1);
            }
        }
        return states;
    }
}
