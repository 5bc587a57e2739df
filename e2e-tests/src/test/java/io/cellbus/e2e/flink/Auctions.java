package io.cellbus.e2e.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cellbus.api.Message;
import io.cellbus.e2e.fixture.Bodies;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Nexmark's seeded events: of each fifty, one is a person, three are auctions and the rest are bids. */
final class Auctions {
    /**
     * Times are multiples of 7 ms, so no two bids are exactly a session's gap apart. Flink would put those in one
     * session, and Cellbus in two.
     */
    private static final long STEP_MILLIS = 49;

    /** The events pause now and then, so that they cover several days and times of day. */
    private static final long PAUSE_MILLIS = Duration.ofHours(7).toMillis();

    private static final int EVENTS_BETWEEN_PAUSES = 1000;
    private static final int SHUFFLED = 20;
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CHANNELS = List.of("Apple", "Google", "Facebook", "Baidu");

    final List<Message> persons = new ArrayList<>();
    final List<Message> auctions = new ArrayList<>();
    final List<Message> bids = new ArrayList<>();
    private final Random random = new Random(1);

    Auctions(int events) {
        long start = Instant.parse("2020-03-01T12:00:00Z").toEpochMilli();
        for (int event = 0; event < events; event++) {
            long millis = start + event * STEP_MILLIS + event / EVENTS_BETWEEN_PAUSES * PAUSE_MILLIS;
            switch (event % 50) {
                case 0 -> persons.add(person(millis));
                case 1, 2, 3 -> auctions.add(auction(millis));
                default -> bids.add(bid(millis));
            }
        }
        // Bids arrive out of order, by about a second. Each stretch between two pauses has a multiple of twenty.
        for (int first = 0; first + SHUFFLED <= bids.size(); first += SHUFFLED) {
            Collections.shuffle(bids.subList(first, first + SHUFFLED), random);
        }
    }

    private Message person(long millis) {
        return message(Map.of(
                "id", persons.size(),
                "name", word(6) + " " + word(8),
                "city", word(2),
                "state", STATES.get(random.nextInt(STATES.size())),
                "ms", millis));
    }

    private Message auction(long millis) {
        return message(Map.of(
                "id", auctions.size(),
                "item", word(12),
                "reserve", price(),
                "seller", recent(persons.size(), 10),
                "category", 10 + random.nextInt(5),
                "ms", millis,
                "expires_ms", millis + random.nextInt(1000, 30_000)));
    }

    private Message bid(long millis) {
        boolean known = random.nextBoolean();
        int channel = random.nextInt(20);
        String url = "https://auctions.example/%s/%s/%s/item?from=%s".formatted(word(3), word(4), word(5), word(3));
        return message(Map.of(
                "auction", recent(auctions.size(), 12),
                "bidder", recent(persons.size(), 100),
                "price", price(),
                "channel", known ? CHANNELS.get(channel % CHANNELS.size()) : "channel-" + channel,
                "url", known || channel < 2 ? url : url + "&channel_id=" + channel,
                "ms", millis,
                "extra", word(20)));
    }

    /** Half of the time a hot one, else one of the last few, or one that is yet to come. */
    private int recent(int count, int hotEvery) {
        return random.nextBoolean() ? (count - 1) / hotEvery * hotEvery : Math.max(0, count + 2 - random.nextInt(20));
    }

    /** Evenly spread over six orders of magnitude. */
    private long price() {
        return Math.round(100 * Math.pow(10, 6 * random.nextDouble()));
    }

    private String word(int length) {
        return random.ints(length, 'a', 'z' + 1).mapToObj(Character::toString).collect(Collectors.joining());
    }

    private Message message(Map<String, Object> fields) {
        return Message.json(new String(Bodies.encode(fields), UTF_8)).withKey(word(4));
    }
}
