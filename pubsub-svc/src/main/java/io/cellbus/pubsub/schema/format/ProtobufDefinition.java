package io.cellbus.pubsub.schema.format;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.cellbus.api.Form;
import io.cellbus.api.batch.Region;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A Protobuf message type. A payload is one message in the binary encoding, with no length before it. */
final class ProtobufDefinition implements Definition {
    private final Descriptor type;
    private final Map<Descriptor, List<FieldDescriptor>> requiredFields = new ConcurrentHashMap<>();

    ProtobufDefinition(Descriptor type) {
        this.type = type;
    }

    @Override
    public void validate(Form form, Region payload, Effort effort) {
        Faults.requireBinary(form, "Protobuf");
        new ProtobufPayload(payload, requiredFields, effort).requireOne(type);
    }

    @Override
    public Optional<String> cannotRead(Definition writer) {
        return new ProtobufCompatibility().firstBreak(((ProtobufDefinition) writer).type, type, Faults.ROOT);
    }
}
