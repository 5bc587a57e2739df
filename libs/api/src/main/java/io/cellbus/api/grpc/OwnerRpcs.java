package io.cellbus.api.grpc;

import com.google.protobuf.BoolValue;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.OwnerRequest;
import io.cellbus.api.v1.TopicsProto;

/** The methods of cellbus.v1.Owners. */
public final class OwnerRpcs {
    private static final ServiceDescriptor SERVICE = TopicsProto.getDescriptor().findServiceByName("Owners");

    public static final Rpc<OwnerRequest, Empty> SEAL_PARTITION =
            Rpc.of(SERVICE, "SealPartition", OwnerRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<OwnerRequest, Empty> AWAIT_OFFSET =
            Rpc.of(SERVICE, "AwaitOffset", OwnerRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<OwnerRequest, BoolValue> HAS_STORED =
            Rpc.of(SERVICE, "HasStored", OwnerRequest.getDefaultInstance(), BoolValue.getDefaultInstance());

    private OwnerRpcs() {}
}
