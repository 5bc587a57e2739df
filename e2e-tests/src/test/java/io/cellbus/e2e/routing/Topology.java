package io.cellbus.e2e.routing;

import io.cellbus.api.v1.Exchange;
import io.cellbus.e2e.fixture.Bodies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded exchanges, bindings and messages. Messages enter at the first exchange, and bindings lead only to later ones. */
record Topology(List<Exchange.Type> exchanges, List<Link> links, List<Sent> messages) {
    static final int TOPICS = 24;

    private static final int MESSAGES = 1000;
    private static final List<String> PATTERN_WORDS = List.of("a", "b", "é", "", "*", "*", "#", "#");
    private static final List<String> SUBJECT_WORDS = List.of("a", "a", "b", "b", "A", "é", "", "*", "#");
    private static final List<String> HEADER_NAMES = List.of("region", "Region", "tier", "kind");
    private static final List<String> HEADER_VALUES = List.of("1", "2", "");

    /** The target is an exchange or a topic, by its number. */
    record Link(int from, boolean toExchange, int to, String pattern, Map<String, String> headers, boolean matchAll) {}

    record Sent(String subject, Map<String, String> headers, String text) {}

    static Topology generate(long seed, List<Exchange.Type> exchanges) {
        Random random = new Random(seed);
        List<Link> links = new ArrayList<>();
        for (int from = 0; from < exchanges.size(); from++) {
            Exchange.Type type = exchanges.get(from);
            // With more, a fanout would fill every topic, and hide what the other exchanges do.
            int toTopics = type == Exchange.Type.FANOUT ? 2 : 30 / exchanges.size();
            for (int n = 0; n < toTopics; n++) {
                links.add(link(random, type, from, false, random.nextInt(TOPICS)));
            }
            // Each is bound to every later one, which makes diamonds.
            for (int to = from + 1; to < exchanges.size(); to++) {
                links.add(link(random, type, from, true, to));
                links.add(link(random, type, from, true, to));
            }
        }
        if (exchanges.getFirst() == Exchange.Type.DIRECT || exchanges.getFirst() == Exchange.Type.TOPIC) {
            links.add(new Link(0, false, 0, "", Map.of(), true));
        }
        List<Sent> messages = Bodies.numbers(0, MESSAGES).stream()
                .map(text -> new Sent(
                        words(random, SUBJECT_WORDS, random.nextInt(6)), headers(random, random.nextInt(6)), text))
                .toList();
        return new Topology(exchanges, links, messages);
    }

    private static Link link(Random random, Exchange.Type type, int from, boolean toExchange, int to) {
        String pattern = switch (type) {
            case TOPIC -> words(random, PATTERN_WORDS, 1 + random.nextInt(4));
            case DIRECT -> words(random, SUBJECT_WORDS, 1 + random.nextInt(2));
            default -> "";
        };
        Map<String, String> headers = type == Exchange.Type.HEADERS ? headers(random, 1 + random.nextInt(3)) : Map.of();
        return new Link(from, toExchange, to, pattern, headers, random.nextBoolean());
    }

    private static String words(Random random, List<String> words, int count) {
        return String.join(
                ".", Stream.generate(() -> any(random, words)).limit(count).toList());
    }

    private static Map<String, String> headers(Random random, int atMost) {
        Map<String, String> headers = new HashMap<>();
        for (int n = 0; n < atMost; n++) {
            headers.put(any(random, HEADER_NAMES), any(random, HEADER_VALUES));
        }
        return headers;
    }

    private static String any(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
