package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.cellbus.api.v1.DirectoryProto;
import io.cellbus.api.v1.FindWorkspacesRequest;
import io.cellbus.api.v1.FoundWorkspaces;
import io.cellbus.api.v1.IdentifyRequest;
import io.cellbus.api.v1.Identity;
import io.cellbus.api.v1.TokenGrants;
import io.cellbus.api.v1.TokenGrantsRequest;

/** The methods of cellbus.v1.Directory. */
public final class DirectoryRpcs {
    private static final ServiceDescriptor SERVICE =
            DirectoryProto.getDescriptor().findServiceByName("Directory");

    public static final Rpc<IdentifyRequest, Identity> IDENTIFY =
            Rpc.of(SERVICE, "Identify", IdentifyRequest.getDefaultInstance(), Identity.getDefaultInstance());
    public static final Rpc<TokenGrantsRequest, TokenGrants> GET_TOKEN_GRANTS = Rpc.of(
            SERVICE, "GetTokenGrants", TokenGrantsRequest.getDefaultInstance(), TokenGrants.getDefaultInstance());
    public static final Rpc<FindWorkspacesRequest, FoundWorkspaces> FIND_WORKSPACES = Rpc.of(
            SERVICE,
            "FindWorkspaces",
            FindWorkspacesRequest.getDefaultInstance(),
            FoundWorkspaces.getDefaultInstance());

    private DirectoryRpcs() {}
}
