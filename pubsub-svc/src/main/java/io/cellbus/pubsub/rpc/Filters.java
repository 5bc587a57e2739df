package io.cellbus.pubsub.rpc;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.grpc.ExpressionRpcs;
import io.cellbus.api.v1.CompileRequest;
import io.cellbus.api.v1.CompiledCondition;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.Neighbours;
import io.cellbus.pubsub.catalog.Catalog;
import io.vertx.core.Future;
import jakarta.inject.Singleton;

/** Has routing-svc compile a subscription's filter when it is saved, so that consuming never needs that service. */
@Singleton
final class Filters {
    private final Catalog catalog;
    private final Neighbours neighbours;

    Filters(Catalog catalog, Neighbours neighbours) {
        this.catalog = catalog;
        this.neighbours = neighbours;
    }

    /** The spec with its filter's tree. An unchanged filter keeps the tree that it has. */
    Future<Subscription> compiled(Subscription spec) {
        if (spec.getFilter().isEmpty()) {
            return Future.succeededFuture(spec);
        }
        return catalog.store()
                .find(Catalog.SUBSCRIPTION, spec.getWorkspace(), spec.getName())
                .compose(current -> current.map(Resource::spec)
                        .filter(saved -> saved.getFilter().equals(spec.getFilter()))
                        .map(saved -> Future.succeededFuture(saved.getFilterTree()))
                        .orElseGet(() -> compile(spec)))
                .map(tree -> spec.toBuilder().setFilterTree(tree).build());
    }

    private Future<ByteString> compile(Subscription spec) {
        CompileRequest request = CompileRequest.newBuilder()
                .setWorkspace(spec.getWorkspace())
                .setCondition(spec.getFilter())
                .build();
        return neighbours
                .routing()
                .ask(ExpressionRpcs.COMPILE, request)
                .map(CompiledCondition::getTree)
                .recover(failure ->
                        Future.failedFuture(failure instanceof CellbusException known ? known.at("filter") : failure));
    }
}
