package io.cellbus.pubsub.access;

import com.google.common.collect.Streams;
import com.google.protobuf.Empty;
import io.cellbus.api.grpc.AccessRpcs;
import io.cellbus.api.v1.DeleteWorkspaceRequest;
import io.cellbus.api.v1.ListWorkspacesRequest;
import io.cellbus.api.v1.Usage;
import io.cellbus.api.v1.Workspace;
import io.cellbus.api.v1.WorkspacePage;
import io.cellbus.api.v1.WorkspaceStatus;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Names;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Pager;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.admission.Quotas;
import io.cellbus.pubsub.catalog.Catalog;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

@Singleton
final class WorkspacesApi implements Api {
    private final Catalog catalog;

    private final Replica<Broker> replica;

    WorkspacesApi(Catalog catalog, Replica<Broker> replica) {
        this.replica = replica;
        this.catalog = catalog;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(AccessRpcs.PUT_WORKSPACE, this::put),
                Endpoint.unary(
                        AccessRpcs.GET_WORKSPACE,
                        (call, request) ->
                                catalog.workspace(request.getWorkspace()).compose(this::describe)),
                Endpoint.unary(AccessRpcs.LIST_WORKSPACES, this::list),
                Endpoint.unary(AccessRpcs.DELETE_WORKSPACE, this::delete));
    }

    private Future<Workspace> put(Call call, Workspace request) {
        Names.requireChosen(Catalog.WORKSPACE.name(), request.getName());
        Quotas.requireValid(request.getQuota());
        return catalog.store()
                .put(
                        Catalog.WORKSPACE,
                        Catalog.CELL,
                        request.getName(),
                        request.getEtag(),
                        current -> new Draft<>(request, 0))
                .compose(workspace -> Failures.afterSaving(describe(workspace)));
    }

    private Future<WorkspacePage> list(Call call, ListWorkspacesRequest request) {
        return new Pager<>(catalog.store(), Catalog.WORKSPACE, Catalog.CELL, workspace -> true)
                .page(request.getPageSize(), request.getPageToken())
                .compose(page -> describeAll(page.resources())
                        .map(workspaces -> WorkspacePage.newBuilder()
                                .addAllWorkspaces(workspaces)
                                .setNextPageToken(page.nextToken())
                                .build()));
    }

    private Future<Empty> delete(Call call, DeleteWorkspaceRequest request) {
        return catalog.store()
                .delete(Catalog.WORKSPACE, Catalog.CELL, request.getWorkspace(), request.getEtag(), workspace -> {})
                .map(Empty.getDefaultInstance());
    }

    private Future<Workspace> describe(Resource<Workspace> workspace) {
        return describeAll(List.of(workspace)).map(List::getFirst);
    }

    private Future<List<Workspace>> describeAll(List<Resource<Workspace>> workspaces) {
        return Quotas.usageOf(workspaces, replica)
                .map(usages -> Streams.zip(workspaces.stream(), usages.stream(), WorkspacesApi::withStatus)
                        .toList());
    }

    private static Workspace withStatus(Resource<Workspace> workspace, Usage usage) {
        return workspace.spec().toBuilder()
                .setEtag(workspace.etag())
                .setStatus(WorkspaceStatus.newBuilder()
                        .setCreateTime(workspace.createTime())
                        .setUsage(usage))
                .build();
    }
}
