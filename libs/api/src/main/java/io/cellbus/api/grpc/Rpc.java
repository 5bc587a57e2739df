package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Message;
import java.util.Objects;

/** A method of the protos, with an empty instance of its request and of its reply to parse with. */
public record Rpc<Q extends Message, R extends Message>(MethodDescriptor method, Q request, R reply) {

    public static <Q extends Message, R extends Message> Rpc<Q, R> of(
            ServiceDescriptor service, String name, Q request, R reply) {
        MethodDescriptor method = Objects.requireNonNull(service.findMethodByName(name), name);
        if (!method.getInputType().equals(request.getDescriptorForType())
                || !method.getOutputType().equals(reply.getDescriptorForType())) {
            throw new IllegalArgumentException(method.getFullName() + " has other message types.");
        }
        return new Rpc<>(method, request, reply);
    }

    /** The HTTP/2 path. */
    public String path() {
        return "/" + method.getService().getFullName() + "/" + method.getName();
    }
}
