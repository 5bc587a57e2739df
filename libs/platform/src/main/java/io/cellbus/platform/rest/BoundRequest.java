package io.cellbus.platform.rest;

import com.google.common.base.CharMatcher;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.cellbus.api.Reason;
import io.cellbus.platform.rpc.RestRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.Locale;

/** Fills an RPC's request from the body, the query, If-Match and, with the last word, the path. */
final class BoundRequest<Q extends Message> implements RestRequest<Q> {
    static final String ETAG = "etag";

    private final Q prototype;
    private final HttpBinding binding;
    private final RoutingContext http;
    private final byte[] body;

    BoundRequest(Q prototype, HttpBinding binding, RoutingContext http, byte[] body) {
        this.prototype = prototype;
        this.binding = binding;
        this.http = http;
        this.body = body;
    }

    @Override
    public Q parameters() {
        return withParameters(prototype.newBuilderForType());
    }

    @Override
    public Q message() {
        Message.Builder request = prototype.newBuilderForType();
        if (binding.hasBody()) {
            ProtoJson.merge(EmbeddedMessages.quotePayloads(body, request.getDescriptorForType()), request);
        }
        return withParameters(request);
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public String mediaType() {
        String type = http.request().getHeader(HttpHeaders.CONTENT_TYPE);
        return type == null ? "" : type.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    @SuppressWarnings("unchecked") // The builder came from the prototype.
    private Q withParameters(Message.Builder request) {
        if (!http.queryParams().isEmpty()) {
            JsonObject query = new JsonObject();
            http.queryParams().forEach(parameter -> query.put(parameter.getKey(), parameter.getValue()));
            if (binding.hasBody()) {
                throw Reason.INVALID_ARGUMENT.because(
                        "This call takes no query; put " + query.fieldNames() + " in the body.");
            }
            ProtoJson.merge("The query", query.encode(), request);
        }
        FieldDescriptor etag = request.getDescriptorForType().findFieldByName(ETAG);
        String ifMatch = http.request().getHeader(HttpHeaders.IF_MATCH);
        if (etag != null && ifMatch != null) {
            request.setField(etag, CharMatcher.is('"').trimFrom(ifMatch));
        }
        http.pathParams()
                .forEach((name, value) ->
                        request.setField(request.getDescriptorForType().findFieldByName(name), value));
        return (Q) request.build();
    }
}
