package io.cellbus.platform.rest;

import com.google.api.AnnotationsProto;
import com.google.api.HttpRule;
import com.google.protobuf.Descriptors.MethodDescriptor;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where an RPC lives in REST, from its google.api.http option.
 *
 * @param template a path in which {@code {field}} stands for one segment
 * @param hasBody whether the other fields come from the body, and not from the query
 */
record HttpBinding(HttpMethod method, String template, boolean hasBody) {
    private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

    /** The main one first. */
    static List<HttpBinding> of(MethodDescriptor rpc) {
        HttpRule main = rpc.getOptions().getExtension(AnnotationsProto.http);
        return Stream.concat(Stream.of(main), main.getAdditionalBindingsList().stream())
                .filter(rule -> rule.getPatternCase() != HttpRule.PatternCase.PATTERN_NOT_SET)
                .map(rule -> of(rpc, rule))
                .toList();
    }

    private static HttpBinding of(MethodDescriptor rpc, HttpRule rule) {
        boolean hasBody = !rule.getBody().isEmpty();
        return switch (rule.getPatternCase()) {
            case GET -> new HttpBinding(HttpMethod.GET, rule.getGet(), hasBody);
            case PUT -> new HttpBinding(HttpMethod.PUT, rule.getPut(), hasBody);
            case POST -> new HttpBinding(HttpMethod.POST, rule.getPost(), hasBody);
            case DELETE -> new HttpBinding(HttpMethod.DELETE, rule.getDelete(), hasBody);
            default -> throw new IllegalStateException(rpc.getFullName() + " has an HTTP rule that is not supported.");
        };
    }

    List<String> variables() {
        return VARIABLE.matcher(template).results().map(found -> found.group(1)).toList();
    }

    /** The template in the router's syntax. */
    String route() {
        return VARIABLE.matcher(template).replaceAll(":$1");
    }
}
