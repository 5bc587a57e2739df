package io.cellbus.routing.matching;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.platform.relay.Records;
import io.cellbus.routing.topology.Topology;
import io.cellbus.sql.SqlConditions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Walks through changing topologies, beside a matcher that tries every binding on every message. */
class WalkTest {
    private static final List<Exchange.Type> TYPES = List.of(
            Exchange.Type.TOPIC,
            Exchange.Type.HEADERS,
            Exchange.Type.FANOUT,
            Exchange.Type.DIRECT,
            Exchange.Type.TOPIC);
    private static final int BOUNDS = 4;
    private static final List<ByteString> FILTERS = IntStream.range(0, BOUNDS)
            .mapToObj(bound -> SqlConditions.compile("payload.n >= " + bound).toByteString())
            .toList();

    /** Exchanges are numbered from 1, and lead only to higher ones. A bound of -1 is no filter. */
    private record Rule(long id, long added, int exchange, Binding binding, int toExchange, int bound) {
        Topology.Entry entry(Long removed) {
            return new Topology.Entry(
                    added,
                    removed,
                    id,
                    exchange,
                    StoredRoute.newBuilder()
                            .setBinding(binding.toByteString())
                            .setExchangeType(TYPES.get(exchange - 1).getNumber())
                            .setToExchange(toExchange)
                            .setFilter(bound < 0 ? ByteString.EMPTY : FILTERS.get(bound))
                            .build());
        }

        boolean passes(Message message) {
            String subject = Objects.requireNonNullElse(message.subject(), "");
            Set<Map.Entry<String, String>> wanted = binding.getHeadersMap().entrySet();
            boolean matches = switch (TYPES.get(exchange - 1)) {
                case DIRECT -> subject.equals(binding.getPattern());
                case TOPIC -> matches(words(binding.getPattern()), words(subject));
                case HEADERS ->
                    binding.getMatch() == Binding.Match.ANY
                            ? !Collections.disjoint(wanted, message.headers().entrySet())
                            : message.headers().entrySet().containsAll(wanted);
                default -> true;
            };
            return matches
                    && (bound < 0
                            || (message.form() == Form.JSON
                                    && message.payloadText().charAt(5) - '0' >= bound));
        }

        private static List<String> words(String text) {
            return text.isEmpty() ? List.of() : List.of(text.split("\\.", -1));
        }

        private static boolean matches(List<String> pattern, List<String> subject) {
            if (pattern.isEmpty()) {
                return subject.isEmpty();
            }
            List<String> rest = pattern.subList(1, pattern.size());
            if (pattern.getFirst().equals("#")) {
                return IntStream.rangeClosed(0, subject.size())
                        .anyMatch(skipped -> matches(rest, subject.subList(skipped, subject.size())));
            }
            return !subject.isEmpty()
                    && (pattern.getFirst().equals("*") || pattern.getFirst().equals(subject.getFirst()))
                    && matches(rest, subject.subList(1, subject.size()));
        }
    }

    @Property(tries = 100, seed = "4")
    void everyVersionThatIsKeptRoutesAsBruteForceDoes(@ForAll long seed) {
        Random random = new Random(seed);
        List<Message> messages =
                Stream.generate(() -> message(random)).limit(40).toList();
        Topology topology = new Topology();
        List<Map<Long, Rule>> versions = new ArrayList<>(List.of(Map.of()));
        Map<Rule, Long> removals = new HashMap<>();
        List<Rule> stored = new ArrayList<>();
        long pruned = 0;
        for (long version = 1; version <= 60; version++) {
            Map<Long, Rule> live = new HashMap<>(versions.getLast());
            long id = random.nextInt(30);
            if (live.containsKey(id)) {
                removals.put(live.remove(id), version);
            }
            if (random.nextInt(5) > 0) {
                stored.add(rule(id, version, random));
                live.put(id, stored.getLast());
            }
            versions.add(live);
            pruned = random.nextInt(15) == 0 ? random.nextLong(pruned, version + 1) : pruned;
            if (random.nextInt(4) == 0) {
                topology.update(version, pruned, changesSince(topology.version(), pruned, stored, removals));
                int kept = (int) random.nextLong(pruned, version + 1);
                assertRoutes(topology, kept, versions.get(kept).values(), messages);
                assertThat(topology.live().routes()).isEqualTo(live.size());
            }
        }
    }

    private static List<Topology.Entry> changesSince(
            long known, long pruned, List<Rule> rules, Map<Rule, Long> removals) {
        return rules.stream()
                .filter(rule -> removals.getOrDefault(rule, Long.MAX_VALUE) > pruned)
                .filter(rule -> pruned > known || removals.getOrDefault(rule, rule.added()) > known)
                .map(rule -> rule.entry(removals.get(rule)))
                .toList();
    }

    private static void assertRoutes(Topology topology, long version, Collection<Rule> rules, List<Message> messages) {
        BatchBuilder batch = new BatchBuilder(0);
        messages.forEach(batch::add);
        Records input = new Records(0);
        input.add(batch.build(Codec.NONE, Producer.NONE), 0, messages.size());
        int firstRow = 3;
        for (int exchange = 1; exchange <= TYPES.size(); exchange++) {
            Map<String, BitSet> expected = new HashMap<>();
            for (int row = firstRow; row < messages.size(); row++) {
                for (String topic : topicsOf(messages.get(row), exchange, rules).toList()) {
                    expected.computeIfAbsent(topic, first -> new BitSet()).set(row - firstRow);
                }
            }
            Walk walk = new Walk(topology, version, input, firstRow, messages.size() - firstRow, new MessageRows());
            assertThat(walk.from(exchange, route -> true, new Faults())).isEqualTo(expected);
        }
    }

    private static Stream<String> topicsOf(Message message, int exchange, Collection<Rule> rules) {
        return rules.stream()
                .filter(rule -> rule.exchange() == exchange && rule.passes(message))
                .flatMap(rule -> rule.toExchange() == 0
                        ? Stream.of(rule.binding().getTopic())
                        : topicsOf(message, rule.toExchange(), rules));
    }

    private static Rule rule(long id, long added, Random random) {
        int exchange = 1 + random.nextInt(TYPES.size());
        int toExchange =
                exchange < TYPES.size() && random.nextInt(3) == 0 ? random.nextInt(exchange + 1, TYPES.size() + 1) : 0;
        Binding binding = Binding.newBuilder()
                .setPattern(dotted(random, "a", "b", "", "*", "#"))
                .putAllHeaders(headers(random))
                .setMatch(random.nextBoolean() ? Binding.Match.ALL : Binding.Match.ANY)
                .setTopic("t" + random.nextInt(6))
                .build();
        return new Rule(id, added, exchange, binding, toExchange, random.nextBoolean() ? -1 : random.nextInt(BOUNDS));
    }

    private static Message message(Random random) {
        Message message =
                random.nextInt(8) == 0 ? Message.text("plain") : Message.json("{\"n\":" + random.nextInt(BOUNDS) + "}");
        return (random.nextInt(8) == 0 ? message : message.withSubject(dotted(random, "a", "b", "")))
                .withHeaders(headers(random));
    }

    private static String dotted(Random random, String... words) {
        return random.ints(random.nextInt(4), 0, words.length)
                .mapToObj(word -> words[word])
                .collect(Collectors.joining("."));
    }

    private static Map<String, String> headers(Random random) {
        return Stream.of("x", "y", "z")
                .filter(name -> random.nextBoolean())
                .collect(Collectors.toMap(name -> name, name -> "v" + random.nextInt(2)));
    }
}
