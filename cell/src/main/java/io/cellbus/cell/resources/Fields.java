package io.cellbus.cell.resources;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;

/** The fields that resources of every kind share, by name. One that a kind lacks is empty and cannot be set. */
final class Fields {
    static final String WORKSPACE = "workspace";
    static final String NAME = "name";
    static final String ETAG = "etag";
    static final String STATUS = "status";
    static final String SECRET = "token";

    private Fields() {}

    static String text(Message message, String name) {
        FieldDescriptor field = message.getDescriptorForType().findFieldByName(name);
        return field == null ? "" : (String) message.getField(field);
    }

    static Message with(Message message, String name, String value) {
        FieldDescriptor field = message.getDescriptorForType().findFieldByName(name);
        return field == null
                ? message
                : message.toBuilder().setField(field, value).build();
    }

    static Message without(Message message, String... names) {
        Message.Builder rest = message.toBuilder();
        for (String name : names) {
            FieldDescriptor field = message.getDescriptorForType().findFieldByName(name);
            if (field != null) {
                rest.clearField(field);
            }
        }
        return rest.build();
    }
}
