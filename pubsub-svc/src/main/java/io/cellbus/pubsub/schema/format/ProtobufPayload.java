package io.cellbus.pubsub.schema.format;

import com.google.common.base.Utf8;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Walks one Protobuf payload, and builds no value. It is stricter than a parser, which keeps what it does not know and
 * so takes most messages for any type. For one thread.
 */
final class ProtobufPayload {
    /** What protobuf's own parsers allow by default. */
    private static final int MAX_DEPTH = 100;

    private final Region payload;
    private final CodedInputStream input;
    private final List<String> path = new ArrayList<>();
    private final Map<Descriptor, List<FieldDescriptor>> requiredFields;
    private final Effort effort;

    ProtobufPayload(Region payload, Map<Descriptor, List<FieldDescriptor>> requiredFields, Effort effort) {
        this.payload = payload;
        this.input = CodedInputStream.newInstance(payload.array(), payload.start(), payload.length());
        this.requiredFields = requiredFields;
        this.effort = effort;
    }

    void requireOne(Descriptor type) {
        try {
            message(type);
        } catch (IOException e) {
            throw fault("it is cut short, or is not Protobuf");
        }
    }

    private void message(Descriptor type) throws IOException {
        if (path.size() > MAX_DEPTH) {
            throw Reason.TOO_LARGE.because("The payload nests deeper than " + MAX_DEPTH + " levels.");
        }
        List<FieldDescriptor> required = requiredFields.computeIfAbsent(
                type,
                _ -> type.getFields().stream()
                        .filter(FieldDescriptor::isRequired)
                        .toList());
        effort.spend(required.size());
        Set<FieldDescriptor> missing = required.isEmpty() ? Set.of() : new LinkedHashSet<>(required);
        for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            if (field == null) {
                skipReserved(type, tag);
                continue;
            }
            path.add(field.getName());
            field(field, WireFormat.getTagWireType(tag));
            path.removeLast();
            if (!missing.isEmpty()) {
                missing.remove(field);
            }
        }
        if (!missing.isEmpty()) {
            path.add(missing.iterator().next().getName());
            throw fault("the required field is missing");
        }
    }

    private void skipReserved(Descriptor type, int tag) throws IOException {
        int number = WireFormat.getTagFieldNumber(tag);
        if (!type.isReservedNumber(number) || !input.skipField(tag)) {
            throw fault(type.getName() + " has no field numbered " + number);
        }
    }

    private void field(FieldDescriptor field, int wireType) throws IOException {
        if (wireType == field.getLiteType().getWireType()) {
            value(field);
        } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED && field.isPackable()) {
            int outer = input.pushLimit(input.readRawVarint32());
            while (input.getBytesUntilLimit() > 0) {
                value(field);
            }
            input.popLimit(outer);
        } else {
            throw fault("it is not encoded as " + ProtobufCompatibility.typeOf(field));
        }
    }

    private void value(FieldDescriptor field) throws IOException {
        switch (field.getType()) {
            case MESSAGE -> {
                int outer = input.pushLimit(input.readRawVarint32());
                message(field.getMessageType());
                input.popLimit(outer);
            }
            case STRING -> {
                int length = input.readRawVarint32();
                int start = payload.start() + input.getTotalBytesRead();
                input.skipRawBytes(length);
                require(Utf8.isWellFormed(payload.array(), start, length), "the string is not UTF-8");
            }
            case ENUM -> {
                int number = input.readEnum();
                require(
                        !field.getEnumType().isClosed() || field.getEnumType().findValueByNumber(number) != null,
                        "the enum has no such value");
            }
            case INT32 -> {
                long value = input.readRawVarint64();
                require(value == (int) value || value >>> Integer.SIZE == 0, "the number is too large for 32 bits");
            }
            case UINT32, SINT32 ->
                require(input.readRawVarint64() >>> Integer.SIZE == 0, "the number is too large for 32 bits");
            default -> input.skipField(field.getLiteType().getWireType());
        }
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw fault(otherwise);
        }
    }

    private CellbusException fault(String cause) {
        return Faults.ofPayload(Faults.path(path), cause);
    }
}
