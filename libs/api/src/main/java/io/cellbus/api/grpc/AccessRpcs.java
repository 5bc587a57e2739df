package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.AccessProto;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.DeleteWorkspaceRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.GetWorkspaceRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.ListWorkspacesRequest;
import io.cellbus.api.v1.Token;
import io.cellbus.api.v1.TokenPage;
import io.cellbus.api.v1.Workspace;
import io.cellbus.api.v1.WorkspacePage;

/** The methods of cellbus.v1.Access. */
public final class AccessRpcs {
    private static final ServiceDescriptor SERVICE = AccessProto.getDescriptor().findServiceByName("Access");

    public static final Rpc<Workspace, Workspace> PUT_WORKSPACE =
            Rpc.of(SERVICE, "PutWorkspace", Workspace.getDefaultInstance(), Workspace.getDefaultInstance());
    public static final Rpc<GetWorkspaceRequest, Workspace> GET_WORKSPACE =
            Rpc.of(SERVICE, "GetWorkspace", GetWorkspaceRequest.getDefaultInstance(), Workspace.getDefaultInstance());
    public static final Rpc<ListWorkspacesRequest, WorkspacePage> LIST_WORKSPACES = Rpc.of(
            SERVICE, "ListWorkspaces", ListWorkspacesRequest.getDefaultInstance(), WorkspacePage.getDefaultInstance());
    public static final Rpc<DeleteWorkspaceRequest, Empty> DELETE_WORKSPACE =
            Rpc.of(SERVICE, "DeleteWorkspace", DeleteWorkspaceRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<Token, Token> CREATE_TOKEN =
            Rpc.of(SERVICE, "CreateToken", Token.getDefaultInstance(), Token.getDefaultInstance());
    public static final Rpc<Token, Token> PUT_TOKEN =
            Rpc.of(SERVICE, "PutToken", Token.getDefaultInstance(), Token.getDefaultInstance());
    public static final Rpc<GetRequest, Token> GET_TOKEN =
            Rpc.of(SERVICE, "GetToken", GetRequest.getDefaultInstance(), Token.getDefaultInstance());
    public static final Rpc<ListRequest, TokenPage> LIST_TOKENS =
            Rpc.of(SERVICE, "ListTokens", ListRequest.getDefaultInstance(), TokenPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_TOKEN =
            Rpc.of(SERVICE, "DeleteToken", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());

    private AccessRpcs() {}
}
