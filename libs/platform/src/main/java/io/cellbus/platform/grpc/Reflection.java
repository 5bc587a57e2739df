package io.cellbus.platform.grpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.GenericDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.rpc.Code;
import io.cellbus.api.Limits;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.platform.rpc.Endpoint;
import io.grpc.reflection.v1.ErrorResponse;
import io.grpc.reflection.v1.ServerReflectionProto;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The standard gRPC server reflection, over the protos of the given endpoints. */
final class Reflection {
    /** The same messages under the name that older tools ask for. */
    static final String ALPHA_PATH = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

    private final Set<ServiceDescriptor> services = new LinkedHashSet<>();
    private final Map<String, FileDescriptor> filesByName = new HashMap<>();
    private final Map<String, FileDescriptor> filesBySymbol = new HashMap<>();

    Reflection(List<Endpoint<?, ?>> endpoints) {
        endpoints.forEach(endpoint -> services.add(endpoint.rpc().method().getService()));
        services.add(endpoint().rpc().method().getService());
        Set<FileDescriptor> files = new LinkedHashSet<>();
        services.forEach(service -> addWithImports(service.getFile(), files));
        for (FileDescriptor file : files) {
            filesByName.put(file.getName(), file);
            file.getMessageTypes().forEach(this::indexMessage);
            file.getEnumTypes().forEach(this::index);
            file.getExtensions().forEach(this::index);
            file.getServices().forEach(this::index);
            file.getServices().forEach(service -> service.getMethods().forEach(this::index));
        }
    }

    Endpoint<?, ?> endpoint() {
        Rpc<ServerReflectionRequest, ServerReflectionResponse> rpc = Rpc.of(
                ServerReflectionProto.getDescriptor().findServiceByName("ServerReflection"),
                "ServerReflectionInfo",
                ServerReflectionRequest.getDefaultInstance(),
                ServerReflectionResponse.getDefaultInstance());
        return Endpoint.streaming(rpc, replies -> (call, request) -> replies.send(answer(request)))
                .upTo(Limits.KIB)
                .withoutToken();
    }

    private ServerReflectionResponse answer(ServerReflectionRequest request) {
        ServerReflectionResponse.Builder reply =
                ServerReflectionResponse.newBuilder().setOriginalRequest(request);
        switch (request.getMessageRequestCase()) {
            case LIST_SERVICES ->
                services.forEach(service -> reply.getListServicesResponseBuilder()
                        .addServiceBuilder()
                        .setName(service.getFullName()));
            case FILE_BY_FILENAME -> describe(filesByName.get(request.getFileByFilename()), reply);
            case FILE_CONTAINING_SYMBOL -> describe(filesBySymbol.get(request.getFileContainingSymbol()), reply);
            default -> describe(null, reply);
        }
        return reply.build();
    }

    private static void describe(@Nullable FileDescriptor file, ServerReflectionResponse.Builder reply) {
        if (file == null) {
            reply.setErrorResponse(ErrorResponse.newBuilder()
                    .setErrorCode(Code.NOT_FOUND_VALUE)
                    .setErrorMessage("Not found."));
            return;
        }
        Set<FileDescriptor> files = new LinkedHashSet<>();
        addWithImports(file, files);
        files.forEach(each -> reply.getFileDescriptorResponseBuilder()
                .addFileDescriptorProto(each.toProto().toByteString()));
    }

    private static void addWithImports(FileDescriptor file, Set<FileDescriptor> files) {
        if (files.add(file)) {
            file.getDependencies().forEach(imported -> addWithImports(imported, files));
        }
    }

    private void indexMessage(Descriptor message) {
        index(message);
        message.getEnumTypes().forEach(this::index);
        message.getNestedTypes().forEach(this::indexMessage);
    }

    private void index(GenericDescriptor symbol) {
        filesBySymbol.put(symbol.getFullName(), symbol.getFile());
    }
}
