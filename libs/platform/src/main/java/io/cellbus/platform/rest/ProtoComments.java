package io.cellbus.platform.rest;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.DescriptorProtos.ServiceDescriptorProto;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import io.cellbus.api.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The comments of the protos, which generated classes leave out. */
final class ProtoComments {
    private record Place(String file, List<Integer> path) {}

    private final Map<Place, String> comments = new HashMap<>();

    ProtoComments() {
        try (InputStream descriptors = Reason.class.getResourceAsStream("/cellbus-api.protobin")) {
            for (FileDescriptorProto file :
                    FileDescriptorSet.parseFrom(descriptors).getFileList()) {
                file.getSourceCodeInfo().getLocationList().stream()
                        .filter(location -> location.hasLeadingComments())
                        .forEach(location -> comments.put(
                                new Place(file.getName(), location.getPathList()),
                                location.getLeadingComments().replace("\n", "").strip()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String of(MethodDescriptor method) {
        return at(
                method.getFile(),
                List.of(
                        FileDescriptorProto.SERVICE_FIELD_NUMBER,
                        method.getService().getIndex(),
                        ServiceDescriptorProto.METHOD_FIELD_NUMBER,
                        method.getIndex()));
    }

    /** For a field of a top-level message. */
    String of(FieldDescriptor field) {
        return at(
                field.getFile(),
                List.of(
                        FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER,
                        field.getContainingType().getIndex(),
                        DescriptorProto.FIELD_FIELD_NUMBER,
                        field.getIndex()));
    }

    private String at(FileDescriptor file, List<Integer> path) {
        return comments.getOrDefault(new Place(file.getName(), path), "");
    }
}
