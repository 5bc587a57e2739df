package io.cellbus.e2e.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.cellbus.e2e.fixture.Bodies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that the servers told their clients, to be held against the log at the end. Any thread may call it. */
final class Ledger {
    /** Names a message, and gives its every byte. Within a key, numbers rise in the order of publishing. */
    record Label(String key, int number, int size) {
        static Label parse(String subject) {
            String[] parts = subject.split("/", -1);
            return new Label(parts[0], Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
        }

        String subject() {
            return key + "/" + number + "/" + size;
        }

        String text() {
            return Bodies.noiseText(subject().hashCode(), size);
        }
    }

    record Position(int partition, long offset) {}

    record Entry(Label label, Position position) {
        /** Requires that the payload is the one published. */
        static Entry of(String subject, String text, int partition, long offset) {
            Label label = Label.parse(subject);
            assertThat(text.equals(label.text())).as("the payload of %s", label).isTrue();
            return new Entry(label, new Position(partition, offset));
        }
    }

    private record Ack(String subscription, Label label) {}

    private final Set<Entry> acknowledged = new HashSet<>();
    private final Set<Label> refused = new HashSet<>();
    private final Set<Label> unknown = new HashSet<>();
    private final Map<String, List<Entry>> deliveries = new LinkedHashMap<>();
    private final Map<Ack, Long> confirmedAt = new HashMap<>();
    private long clock;

    synchronized void stored(Label label, int partition, long offset) {
        acknowledged.add(new Entry(label, new Position(partition, offset)));
    }

    synchronized void failed(Label label, boolean surelyNotStored) {
        (surelyNotStored ? refused : unknown).add(label);
    }

    synchronized long now() {
        return ++clock;
    }

    synchronized void delivered(String subscription, long askedAt, List<Entry> entries) {
        assertThat(entries)
                .as("deliveries from %s whose ack was confirmed before the pull began", subscription)
                .noneMatch(entry -> confirmedAt.getOrDefault(new Ack(subscription, entry.label()), askedAt) < askedAt);
        deliveries.computeIfAbsent(subscription, _ -> new ArrayList<>()).addAll(entries);
    }

    synchronized void ackConfirmed(String subscription, Label label) {
        confirmedAt.putIfAbsent(new Ack(subscription, label), now());
    }

    /** The log is in offset order within each partition. */
    synchronized void requireStored(List<Entry> log) {
        List<Label> labels = log.stream().map(Entry::label).toList();
        assertThat(labels).as("the log").doesNotHaveDuplicates();
        assertThat(Sets.difference(acknowledged, Set.copyOf(log)))
                .as("acknowledged, but lost or moved")
                .isEmpty();
        assertThat(Sets.intersection(refused, Set.copyOf(labels)))
                .as("refused as not stored, but stored")
                .isEmpty();
        assertThat(Sets.difference(Set.copyOf(log), acknowledged))
                .as("stored, but never acknowledged")
                .allMatch(entry -> unknown.contains(entry.label()));
        // A message that its publisher gave up on may land after the next one.
        requireKeyOrder("the log", log.stream().filter(acknowledged::contains).toList());
    }

    synchronized void requireDelivered(String subscription, boolean ordered, List<Entry> log) {
        List<Entry> firstDeliveries =
                deliveries.get(subscription).stream().distinct().toList();
        assertThat(Sets.symmetricDifference(Set.copyOf(firstDeliveries), Set.copyOf(log)))
                .as("in only one of the log and %s", subscription)
                .isEmpty();
        if (ordered) {
            requireKeyOrder(
                    subscription,
                    firstDeliveries.stream().filter(acknowledged::contains).toList());
        }
    }

    private static void requireKeyOrder(String where, Collection<Entry> entries) {
        entries.stream()
                .map(Entry::label)
                .collect(groupingBy(Label::key, mapping(Label::number, toList())))
                .forEach((key, numbers) ->
                        assertThat(numbers).as("key %s in %s", key, where).isSorted());
    }

    @Override
    public synchronized String toString() {
        return "%d messages acknowledged, %d refused, %d of unknown outcome; %d acks confirmed"
                .formatted(acknowledged.size(), refused.size(), unknown.size(), confirmedAt.size());
    }
}
