package io.cellbus.routing.expressions;

import io.cellbus.api.grpc.ExpressionRpcs;
import io.cellbus.api.v1.CompileRequest;
import io.cellbus.api.v1.CompiledCondition;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.sql.FieldsRead;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

@Singleton
final class ExpressionsApi implements Api {
    private final ConditionCompiler compiler;

    ExpressionsApi(ConditionCompiler compiler) {
        this.compiler = compiler;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(Endpoint.unary(ExpressionRpcs.COMPILE, this::compile));
    }

    private Future<CompiledCondition> compile(Call call, CompileRequest request) {
        return compiler.compile(request.getCondition())
                .map(tree -> CompiledCondition.newBuilder()
                        .setTree(tree.toByteString())
                        .addAllFields(FieldsRead.by(tree))
                        .build());
    }
}
