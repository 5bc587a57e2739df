package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.cellbus.api.v1.CompileRequest;
import io.cellbus.api.v1.CompiledCondition;
import io.cellbus.api.v1.ExpressionsProto;

/** The methods of cellbus.v1.Expressions. */
public final class ExpressionRpcs {
    private static final ServiceDescriptor SERVICE =
            ExpressionsProto.getDescriptor().findServiceByName("Expressions");

    public static final Rpc<CompileRequest, CompiledCondition> COMPILE =
            Rpc.of(SERVICE, "Compile", CompileRequest.getDefaultInstance(), CompiledCondition.getDefaultInstance());

    private ExpressionRpcs() {}
}
