package io.cellbus.pubsub.rpc;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import com.google.protobuf.Empty;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SchemaRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.GetSchemaVersionRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SchemaPage;
import io.cellbus.api.v1.SchemaStatus;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.schema.SchemaRegistry;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** Schemas as resources. A token sees one if it has a grant on the schema's name, or on a topic that is bound to it. */
@Singleton
final class SchemasApi implements Api {
    /** Definitions are large. */
    private static final int MAX_PAGE_SIZE = 100;

    private static final int TOPICS_SHOWN = 100;

    /** What one caller may know of a workspace's schemas. */
    private record View(Caller caller, ListMultimap<String, String> boundTopics) {
        List<String> topicsOf(String schema) {
            return boundTopics.get(schema).stream()
                    .filter(caller::maySee)
                    .limit(TOPICS_SHOWN)
                    .toList();
        }

        boolean shows(String schema) {
            return caller.maySee(schema) || !topicsOf(schema).isEmpty();
        }

        Schema describe(Resource<Schema> schema) {
            return schema.spec().toBuilder()
                    .setEtag(schema.etag())
                    .setStatus(SchemaStatus.newBuilder()
                            .setCreateTime(schema.createTime())
                            .addAllTopics(topicsOf(schema.name())))
                    .build();
        }
    }

    private final Catalog catalog;
    private final SchemaRegistry registry;

    SchemasApi(Catalog catalog, SchemaRegistry registry) {
        this.catalog = catalog;
        this.registry = registry;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(SchemaRpcs.PUT_SCHEMA, this::put),
                Endpoint.unary(SchemaRpcs.GET_SCHEMA, this::get),
                Endpoint.unary(SchemaRpcs.LIST_SCHEMAS, this::list),
                Endpoint.unary(SchemaRpcs.DELETE_SCHEMA, this::delete),
                Endpoint.unary(SchemaRpcs.GET_SCHEMA_VERSION, this::getVersion));
    }

    private Future<Schema> put(Call call, Schema request) {
        requireManage(call, request.getName());
        return registry.put(request)
                .compose(schema ->
                        Failures.afterSaving(view(call, schema.workspace()).map(view -> view.describe(schema))));
    }

    private Future<Schema> get(Call call, GetRequest request) {
        return viewOf(call, request.getWorkspace(), request.getName())
                .compose(view -> catalog.get(Catalog.SCHEMA_KIND, request.getWorkspace(), request.getName())
                        .map(view::describe));
    }

    private Future<Schema> getVersion(Call call, GetSchemaVersionRequest request) {
        Integer version = Ints.tryParse(request.getVersion());
        if (version == null) {
            throw Reason.INVALID_ARGUMENT.because("version must be a whole number, from 1.");
        }
        return viewOf(call, request.getWorkspace(), request.getName())
                .compose(view -> catalog.get(Catalog.SCHEMA_KIND, request.getWorkspace(), request.getName()))
                .compose(schema -> registry.version(schema, version)
                        .map(found ->
                                found.orElseThrow(() -> Reason.NOT_FOUND.because("The schema's versions go from 1 to "
                                        + schema.spec().getVersion() + "."))));
    }

    private Future<SchemaPage> list(Call call, ListRequest request) {
        ListRequest bounded = request.toBuilder()
                .setPageSize(Math.min(request.getPageSize(), MAX_PAGE_SIZE))
                .build();
        return view(call, request.getWorkspace())
                .compose(view -> catalog.page(Catalog.SCHEMA_KIND, bounded, schema -> view.shows(schema.name()))
                        .map(page -> SchemaPage.newBuilder()
                                .addAllSchemas(Lists.transform(page.resources(), view::describe))
                                .setNextPageToken(page.nextToken())
                                .build()));
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        requireManage(call, request.getName());
        return view(call, request.getWorkspace())
                .compose(view -> catalog.delete(Catalog.SCHEMA_KIND, request, schema -> {
                    if (view.boundTopics().containsKey(schema.name())) {
                        String example = view.topicsOf(schema.name()).stream()
                                .findFirst()
                                .map(topic -> ", such as \"" + topic + "\"")
                                .orElse("");
                        throw Reason.WRONG_STATE.because(
                                "Topics are bound to the schema" + example + ". Unbind or delete them first.");
                    }
                }));
    }

    private static void requireManage(Call call, String schema) {
        Names.requirePossible(Catalog.SCHEMA_KIND.name(), schema);
        if (!call.caller().grants().allow(Action.MANAGE, schema)) {
            throw Reason.PERMISSION_DENIED.because("The token has no MANAGE grant that matches the schema's name.");
        }
    }

    private Future<View> view(Call call, String workspace) {
        return registry.boundTopics(workspace).map(topics -> new View(call.caller(), topics));
    }

    private Future<View> viewOf(Call call, String workspace, String schema) {
        Names.requirePossible(Catalog.SCHEMA_KIND.name(), schema);
        return view(call, workspace).map(view -> {
            if (!view.shows(schema)) {
                throw Reason.PERMISSION_DENIED.because(
                        "The token has no grant on that schema, or on a topic bound to it.");
            }
            return view;
        });
    }
}
