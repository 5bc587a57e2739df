package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Whether parts of two JSON Schemas are the same, and so is all that they refer to. For one thread. */
record JsonSameness(JsonDocument writer, JsonDocument reader, Effort effort) {
    boolean holds(JsonNode written, JsonNode read) {
        return written.equals(read) && refersToTheSame(read, new HashSet<>());
    }

    private boolean refersToTheSame(JsonNode node, Set<JsonNode> followed) {
        effort.spend(1);
        if (node.has("$dynamicRef") || node.has("$recursiveRef")) {
            return false;
        }
        JsonNode reference = node.path(JsonDocument.REF);
        if (reference.isTextual() && followed.add(reference)) {
            Optional<JsonNode> target = reader.target(reference);
            if (target.isEmpty()
                    || !target.equals(writer.target(reference))
                    || !refersToTheSame(target.get(), followed)) {
                return false;
            }
        }
        return node.valueStream().allMatch(child -> refersToTheSame(child, followed));
    }
}
