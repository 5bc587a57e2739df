package io.cellbus.cell.resources;

import static io.cellbus.api.grpc.AccessRpcs.DELETE_TOKEN;
import static io.cellbus.api.grpc.AccessRpcs.DELETE_WORKSPACE;
import static io.cellbus.api.grpc.AccessRpcs.GET_TOKEN;
import static io.cellbus.api.grpc.AccessRpcs.GET_WORKSPACE;
import static io.cellbus.api.grpc.AccessRpcs.LIST_TOKENS;
import static io.cellbus.api.grpc.AccessRpcs.LIST_WORKSPACES;
import static io.cellbus.api.grpc.AccessRpcs.PUT_TOKEN;
import static io.cellbus.api.grpc.AccessRpcs.PUT_WORKSPACE;
import static io.cellbus.api.grpc.HistoryRpcs.GET_ERASURE;
import static io.cellbus.api.grpc.HistoryRpcs.LIST_ERASURES;
import static io.cellbus.api.grpc.RoutingRpcs.DELETE_BINDING;
import static io.cellbus.api.grpc.RoutingRpcs.DELETE_EXCHANGE;
import static io.cellbus.api.grpc.RoutingRpcs.GET_BINDING;
import static io.cellbus.api.grpc.RoutingRpcs.GET_EXCHANGE;
import static io.cellbus.api.grpc.RoutingRpcs.LIST_BINDINGS;
import static io.cellbus.api.grpc.RoutingRpcs.LIST_EXCHANGES;
import static io.cellbus.api.grpc.RoutingRpcs.PUT_BINDING;
import static io.cellbus.api.grpc.RoutingRpcs.PUT_EXCHANGE;
import static io.cellbus.api.grpc.SchemaRpcs.DELETE_SCHEMA;
import static io.cellbus.api.grpc.SchemaRpcs.GET_SCHEMA;
import static io.cellbus.api.grpc.SchemaRpcs.LIST_SCHEMAS;
import static io.cellbus.api.grpc.SchemaRpcs.PUT_SCHEMA;
import static io.cellbus.api.grpc.SecretRpcs.DELETE_SECRET;
import static io.cellbus.api.grpc.SecretRpcs.GET_SECRET;
import static io.cellbus.api.grpc.SecretRpcs.LIST_SECRETS;
import static io.cellbus.api.grpc.SecretRpcs.PUT_SECRET;
import static io.cellbus.api.grpc.StreamingRpcs.DELETE_QUERY;
import static io.cellbus.api.grpc.StreamingRpcs.DELETE_STREAM;
import static io.cellbus.api.grpc.StreamingRpcs.GET_QUERY;
import static io.cellbus.api.grpc.StreamingRpcs.GET_STREAM;
import static io.cellbus.api.grpc.StreamingRpcs.LIST_QUERIES;
import static io.cellbus.api.grpc.StreamingRpcs.LIST_STREAMS;
import static io.cellbus.api.grpc.StreamingRpcs.PUT_QUERY;
import static io.cellbus.api.grpc.StreamingRpcs.PUT_STREAM;
import static io.cellbus.api.grpc.SubscriptionRpcs.DELETE_SUBSCRIPTION;
import static io.cellbus.api.grpc.SubscriptionRpcs.GET_SUBSCRIPTION;
import static io.cellbus.api.grpc.SubscriptionRpcs.LIST_SUBSCRIPTIONS;
import static io.cellbus.api.grpc.SubscriptionRpcs.PUT_SUBSCRIPTION;
import static io.cellbus.api.grpc.TopicRpcs.DELETE_TOPIC;
import static io.cellbus.api.grpc.TopicRpcs.GET_TOPIC;
import static io.cellbus.api.grpc.TopicRpcs.LIST_TOPICS;
import static io.cellbus.api.grpc.TopicRpcs.PUT_TOPIC;

import com.google.common.base.CaseFormat;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Rpc;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A kind of resource that get, apply and delete handle.
 *
 * @param columns what a table shows after the name: JSON field paths, split by spaces
 */
record Kind(
        @Nullable Rpc<?, ?> put,
        Rpc<?, ?> get,
        Rpc<?, ?> list,
        @Nullable Rpc<?, ?> delete,
        String columns) {
    /** Each comes after those that it may depend on. */
    static final List<Kind> ALL = List.of(
            new Kind(PUT_WORKSPACE, GET_WORKSPACE, LIST_WORKSPACES, DELETE_WORKSPACE, "description"),
            new Kind(PUT_SECRET, GET_SECRET, LIST_SECRETS, DELETE_SECRET, "description status.keyId status.error"),
            new Kind(PUT_SCHEMA, GET_SCHEMA, LIST_SCHEMAS, DELETE_SCHEMA, "type version compatibility status.topics"),
            new Kind(PUT_TOPIC, GET_TOPIC, LIST_TOPICS, DELETE_TOPIC, "partitions status.messages retention"),
            new Kind(
                    PUT_SUBSCRIPTION,
                    GET_SUBSCRIPTION,
                    LIST_SUBSCRIPTIONS,
                    DELETE_SUBSCRIPTION,
                    "topic order status.lag status.inFlight status.oldestAge"),
            new Kind(
                    PUT_EXCHANGE,
                    GET_EXCHANGE,
                    LIST_EXCHANGES,
                    DELETE_EXCHANGE,
                    "type status.published status.lag status.unroutable status.deadLettered"),
            new Kind(
                    PUT_BINDING,
                    GET_BINDING,
                    LIST_BINDINGS,
                    DELETE_BINDING,
                    "exchange pattern topic toExchange status.state filter"),
            new Kind(PUT_STREAM, GET_STREAM, LIST_STREAMS, DELETE_STREAM, "topic eventTime lateness status.columns"),
            new Kind(
                    PUT_QUERY,
                    GET_QUERY,
                    LIST_QUERIES,
                    DELETE_QUERY,
                    "into status.state status.lag status.watermark status.written status.lastError"),
            new Kind(PUT_TOKEN, GET_TOKEN, LIST_TOKENS, DELETE_TOKEN, "grants expireTime description"),
            new Kind(null, GET_ERASURE, LIST_ERASURES, null, "topic scope state createTime lastError"));

    /** Takes the singular or the plural, in any case. */
    static Kind named(String word) {
        String singular = word.toLowerCase(Locale.ROOT).replaceAll("ies$", "y").replaceAll("-|s$", "");
        return ALL.stream()
                .filter(kind -> kind.name().equalsIgnoreCase(singular))
                .findFirst()
                .orElseThrow(() -> Reason.INVALID_ARGUMENT.because("There is no kind \"" + word + "\". The kinds are "
                        + String.join(", ", ALL.stream().map(Kind::noun).toList()) + "."));
    }

    @Override
    public Rpc<?, ?> put() {
        return unlessReadOnly(put);
    }

    @Override
    public Rpc<?, ?> delete() {
        return unlessReadOnly(delete);
    }

    private Rpc<?, ?> unlessReadOnly(@Nullable Rpc<?, ?> change) {
        if (change == null) {
            throw Reason.INVALID_ARGUMENT.because("The kind " + noun() + " can only be shown, with get.");
        }
        return change;
    }

    /** As in a document's `kind`. */
    String name() {
        return get.method().getName().substring("Get".length());
    }

    String noun() {
        return CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_HYPHEN, name());
    }
}
