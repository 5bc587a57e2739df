package io.cellbus.pubsub.access;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.DirectoryRpcs;
import io.cellbus.api.v1.FindWorkspacesRequest;
import io.cellbus.api.v1.FoundWorkspaces;
import io.cellbus.api.v1.IdentifyRequest;
import io.cellbus.api.v1.Identity;
import io.cellbus.api.v1.TokenGrants;
import io.cellbus.api.v1.TokenGrantsRequest;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;

/** Tells the other services about tokens and workspaces. */
@Singleton
final class DirectoryApi implements Api {
    /** Resource 1 stands for the service, and is as old as its schema. */
    private static final String FIND_WORKSPACES = """
            SELECT c.version, w.name, w.id, (extract(epoch FROM s.created) * 1000000)::bigint
            FROM pubsub.catalog c JOIN pubsub.resource s ON s.id = 1
            LEFT JOIN pubsub.resource w ON w.workspace = $1 AND w.kind = $2 AND w.name = ANY ($3)
            """;

    private final Principals principals;
    private final Replica<Broker> replica;

    DirectoryApi(Principals principals, Replica<Broker> replica) {
        this.principals = principals;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(DirectoryRpcs.IDENTIFY, this::identify),
                Endpoint.unary(DirectoryRpcs.GET_TOKEN_GRANTS, this::grants),
                Endpoint.unary(DirectoryRpcs.FIND_WORKSPACES, this::findWorkspaces));
    }

    private Future<Identity> identify(Call call, IdentifyRequest request) {
        return principals
                .identify(request.getToken())
                .map(DirectoryApi::describe)
                .recover(failure -> CellbusException.is(failure, Reason.UNAUTHENTICATED)
                        ? Future.succeededFuture(Identity.newBuilder()
                                .setRefusal(failure.getMessage())
                                .build())
                        : Future.failedFuture(failure));
    }

    private static Identity describe(Caller caller) {
        Identity.Builder identity = Identity.newBuilder().setPrincipal(caller.principal());
        if (caller.workspace() != null) {
            identity.setWorkspace(caller.workspace())
                    .addAllGrants(caller.grants().entries())
                    .setExpiresMillis(caller.expiresMillis());
        }
        return identity.build();
    }

    private Future<TokenGrants> grants(Call call, TokenGrantsRequest request) {
        Names.requirePossible(Catalog.WORKSPACE.name(), request.getWorkspace());
        return principals
                .grantsOfToken(request.getWorkspace(), request.getToken())
                .map(grants -> TokenGrants.newBuilder()
                        .addAllGrants(grants.map(Grants::entries).orElse(List.of()))
                        .build());
    }

    private Future<FoundWorkspaces> findWorkspaces(Call call, FindWorkspacesRequest request) {
        request.getNamesList().forEach(name -> Names.requirePossible(Catalog.WORKSPACE.name(), name));
        Tuple parameters = Tuple.of(Catalog.CELL, Catalog.WORKSPACE.name())
                .addArrayOfString(request.getNamesList().toArray(String[]::new));
        return replica.query(FIND_WORKSPACES, parameters).map(rows -> {
            FoundWorkspaces.Builder found = FoundWorkspaces.newBuilder();
            for (Row row : rows) {
                found.setCatalogVersion(row.getLong(0)).setCellCreatedMicros(row.getLong(3));
                if (row.getString(1) != null) {
                    found.putIncarnations(row.getString(1), row.getLong(2));
                }
            }
            return found.build();
        });
    }
}
