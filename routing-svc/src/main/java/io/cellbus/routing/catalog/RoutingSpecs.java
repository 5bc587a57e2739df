package io.cellbus.routing.catalog;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.platform.Names;
import io.cellbus.platform.resource.Specs;
import io.cellbus.platform.subject.SubjectTrie;

/** Checks exchanges and bindings as users write them, and fills in the defaults. */
public final class RoutingSpecs {
    private static final int MAX_HEADERS = 64;

    private RoutingSpecs() {}

    public static Exchange complete(Exchange request) {
        Names.requireChosen(Kinds.EXCHANGE.name(), request.getName());
        Specs.requireDescription(request.getDescriptionBytes());
        return switch (request.getType()) {
            case UNRECOGNIZED ->
                throw Reason.INVALID_ARGUMENT.because("type must be DIRECT, TOPIC, FANOUT or HEADERS.");
            case TYPE_UNSPECIFIED ->
                request.toBuilder().setType(Exchange.Type.TOPIC).build();
            default -> request;
        };
    }

    /** All that can be checked without its exchange. */
    public static void requireNames(Binding request) {
        Names.requireChosen(Kinds.BINDING.name(), request.getName());
        if (request.getExchange().isEmpty() || targetOf(request).isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("A binding needs an exchange, and a topic or a toExchange.");
        }
        Names.requireChosen(Kinds.EXCHANGE.name(), request.getExchange());
        Names.requireChosen("binding's target", targetOf(request));
    }

    /** A field that the exchange would ignore is refused, since the binding would match more than it seems to. */
    public static Binding complete(Binding request, Exchange.Type type) {
        Binding.Builder binding = request.toBuilder().clearEtag().clearStatus();
        SubjectTrie.requireValid("pattern", request.getPattern());
        boolean bySubject = type == Exchange.Type.DIRECT || type == Exchange.Type.TOPIC;
        if (!bySubject
                && !request.getPattern().isEmpty()
                && !request.getPattern().equals("#")) {
            throw Reason.INVALID_ARGUMENT.because(
                    "A " + type + " exchange does not look at subjects. Leave pattern out, or use a filter.");
        }
        if (type != Exchange.Type.HEADERS) {
            if (request.getHeadersCount() > 0 || request.getMatch() != Binding.Match.MATCH_UNSPECIFIED) {
                throw Reason.INVALID_ARGUMENT.because("A " + type
                        + " exchange does not look at headers. Leave headers and match out, or use a filter.");
            }
            return binding.build();
        }
        if (request.getHeadersCount() > MAX_HEADERS) {
            throw Reason.TOO_LARGE.because("A binding has " + MAX_HEADERS + " headers at most.");
        }
        return switch (request.getMatch()) {
            case UNRECOGNIZED -> throw Reason.INVALID_ARGUMENT.because("match must be ALL or ANY.");
            case MATCH_UNSPECIFIED -> binding.setMatch(Binding.Match.ALL).build();
            default -> binding.build();
        };
    }

    /** The name of its topic, or of the exchange that it leads to. */
    public static String targetOf(Binding binding) {
        return binding.hasToExchange() ? binding.getToExchange() : binding.getTopic();
    }
}
