package io.cellbus.bench.load;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterators;
import com.google.common.collect.ListMultimap;
import io.cellbus.bench.driver.ExchangeDriver.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Seeded bindings for subjects of the form tenant.entity.action. Each tenant has ten: six exact, three with a star, and
 * one for all its messages. One tenant in a hundred swaps a star for an action across all tenants.
 */
final class TenantRoutes {
    private static final List<String> ENTITIES = List.of(
            "order", "invoice", "payment", "refund", "shipment", "customer", "product", "cart", "review", "ticket");
    private static final List<String> ACTIONS =
            List.of("created", "updated", "deleted", "approved", "rejected", "viewed", "archived", "expired");
    private static final int PER_TENANT = 10;
    private static final int EXACT_PER_TENANT = 6;

    /** @param targets the distinct ones that it must reach */
    record Subject(String text, List<Integer> targets) {}

    private final Random random = new Random(1);
    private final ListMultimap<String, Integer> targetsByPattern = ArrayListMultimap.create();
    private final List<Subject> subjects = new ArrayList<>();

    TenantRoutes(int bindings, int targets) {
        int tenants = bindings / PER_TENANT;
        for (int tenant = 0; tenant < tenants; tenant++) {
            for (String pattern : patternsOf(tenant)) {
                targetsByPattern.put(pattern, random.nextInt(targets));
            }
        }
        for (int tenant = 0; tenant < tenants; tenant++) {
            for (String entity : ENTITIES) {
                for (String action : ACTIONS) {
                    subjects.add(subject(name(tenant), entity, action));
                }
            }
        }
        Collections.shuffle(subjects, random);
    }

    List<Route> routes(List<String> topics) {
        return targetsByPattern.entries().stream()
                .map(entry -> new Route(entry.getKey(), topics.get(entry.getValue())))
                .toList();
    }

    /** Every possible subject, in a random order, again and again. */
    Iterator<Subject> subjects() {
        return Iterators.cycle(subjects);
    }

    private Set<String> patternsOf(int index) {
        String tenant = name(index);
        Set<String> patterns = new LinkedHashSet<>();
        while (patterns.size() < EXACT_PER_TENANT) {
            patterns.add(words(tenant, any(ENTITIES), any(ACTIONS)));
        }
        patterns.add(words(tenant, "#"));
        patterns.add(words(tenant, "*", any(ACTIONS)));
        if (index % 100 == 0) {
            patterns.add(words("#", ENTITIES.get(index / 100 % ENTITIES.size()), any(ACTIONS)));
        }
        while (patterns.size() < PER_TENANT) {
            patterns.add(words(tenant, any(ENTITIES), "*"));
        }
        return patterns;
    }

    /** Only five patterns can match a subject, so no product's matcher is needed to know its targets. */
    private Subject subject(String tenant, String entity, String action) {
        String text = words(tenant, entity, action);
        List<Integer> targets = Stream.of(
                        text,
                        words(tenant, entity, "*"),
                        words(tenant, "*", action),
                        words(tenant, "#"),
                        words("#", entity, action))
                .flatMap(pattern -> targetsByPattern.get(pattern).stream())
                .distinct()
                .toList();
        return new Subject(text, targets);
    }

    private String any(List<String> words) {
        return words.get(random.nextInt(words.size()));
    }

    private static String name(int tenant) {
        return "tenant" + tenant;
    }

    private static String words(String... words) {
        return String.join(".", words);
    }
}
