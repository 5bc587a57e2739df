package io.cellbus.routing.matching;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.BindingVerdict;
import io.cellbus.api.v1.Explanation;
import io.cellbus.expr.Condition;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.platform.relay.Records;
import io.cellbus.routing.topology.Route;
import io.cellbus.routing.topology.Topology;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells where one message would go, by the same walk that routes it. For one use. */
public final class Explainer {
    private static final int MAX_MATCHES = 1000;
    private static final int MAX_MISSES = 100;

    private final Topology topology;
    private final Authority authority;
    private final Predicate<String> visible;
    private final Message message;
    private final Walk walk;

    /** {@code visible} says which exchanges and topics the caller may know of. */
    public Explainer(Topology topology, Authority authority, Predicate<String> visible, Message message) {
        BatchBuilder batch = new BatchBuilder(0);
        batch.add(message);
        Records input = new Records(0);
        input.add(batch.build(Codec.NONE, Producer.NONE), 0, 1);
        this.topology = topology;
        this.authority = authority;
        this.visible = visible;
        this.message = message;
        this.walk = new Walk(topology, topology.version(), input, 0, 1, new MessageRows());
    }

    public Explanation from(long exchange) {
        Set<Route> matched = new LinkedHashSet<>();
        Set<String> topics = walk.from(
                        exchange,
                        route -> {
                            matched.add(route);
                            return true;
                        },
                        new Faults())
                .keySet();
        Set<Long> reached = new LinkedHashSet<>(Set.of(exchange));
        List<BindingVerdict> verdicts = new ArrayList<>();
        for (Route route : matched) {
            BindingVerdict verdict = verdictOn(route);
            if (verdict.getResult() != BindingVerdict.Result.FILTERED) {
                reached.add(route.toExchange());
            }
            if (visible.test(verdict.getExchange())) {
                verdicts.add(verdict);
            }
        }
        List<Route> misses = reached.stream()
                .flatMap(id -> topology.liveRoutesFrom(id).stream())
                .filter(route ->
                        !matched.contains(route) && visible.test(route.binding().getExchange()))
                .toList();
        Set<String> named = verdicts.stream()
                .filter(verdict -> verdict.getResult() != BindingVerdict.Result.FILTERED)
                .map(BindingVerdict::getTopic)
                .collect(Collectors.toSet());
        Explanation.Builder explanation = Explanation.newBuilder().setUnroutable(topics.isEmpty());
        topics.stream()
                .filter(topic -> named.contains(topic) || visible.test(topic))
                .sorted()
                .forEach(explanation::addTopics);
        verdicts.stream().limit(MAX_MATCHES).forEach(explanation::addBindings);
        misses.stream().limit(MAX_MISSES).map(this::miss).forEach(explanation::addBindings);
        return explanation
                .setMoreBindings(verdicts.size() + misses.size() - explanation.getBindingsCount())
                .build();
    }

    private BindingVerdict verdictOn(Route route) {
        Condition filter = route.filter();
        Faults faults = new Faults();
        if (filter != null && walk.select(filter, new int[1], faults) == 0) {
            return verdict(route, BindingVerdict.Result.FILTERED, whyMatched(route) + ", but " + whyFiltered(faults));
        }
        String why = whyMatched(route) + (filter == null ? "." : ", and the filter is true.");
        return authority.of(route) == Authority.Standing.OPEN
                ? verdict(route, BindingVerdict.Result.ROUTED, why)
                : verdict(route, BindingVerdict.Result.PAUSED, why + " " + Authority.WHY_PAUSED);
    }

    private String whyMatched(Route route) {
        return switch (route.exchangeType()) {
            case DIRECT -> "The subject is \"" + route.binding().getPattern() + "\"";
            case TOPIC -> "The subject matches \"" + route.binding().getPattern() + "\"";
            case HEADERS ->
                route.binding().getMatch() == Binding.Match.ANY
                        ? "One of the headers matches"
                        : "All the headers match";
            default -> "The exchange is a FANOUT";
        };
    }

    private static String whyFiltered(Faults faults) {
        if (faults.notJson() > 0) {
            return "the filter is not true: the payload is not JSON.";
        }
        if (faults.wrongType() > 0) {
            return "the filter is not true: a field has the wrong type.";
        }
        return faults.failed() > 0
                ? "the filter is not true: it failed, as on an overflow or a division by zero."
                : "the filter is false or NULL.";
    }

    private BindingVerdict miss(Route route) {
        Binding binding = route.binding();
        String why = switch (route.exchangeType()) {
            case DIRECT -> "The subject is not \"" + binding.getPattern() + "\".";
            case TOPIC -> "The subject does not match \"" + binding.getPattern() + "\".";
            default ->
                "These headers are missing or differ: "
                        + binding.getHeadersMap().entrySet().stream()
                                .filter(wanted -> !wanted.getValue()
                                        .equals(message.headers().get(wanted.getKey())))
                                .map(Map.Entry::getKey)
                                .toList()
                        + ".";
        };
        return verdict(route, BindingVerdict.Result.NO_MATCH, why);
    }

    private static BindingVerdict verdict(Route route, BindingVerdict.Result result, String reason) {
        Binding binding = route.binding();
        BindingVerdict.Builder verdict = BindingVerdict.newBuilder()
                .setBinding(binding.getName())
                .setExchange(binding.getExchange())
                .setResult(result)
                .setReason(reason);
        return (binding.hasTopic()
                        ? verdict.setTopic(binding.getTopic())
                        : verdict.setToExchange(binding.getToExchange()))
                .build();
    }
}
