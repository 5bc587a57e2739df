package io.cellbus.pubsub.access;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.AccessRpcs;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Token;
import io.cellbus.api.v1.TokenPage;
import io.cellbus.api.v1.TokenStatus;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Names;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.Secrets;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.catalog.Catalog;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

@Singleton
final class TokensApi implements Api {
    private static final Duration MAX_TTL = Duration.ofDays(36_500);

    private final Catalog catalog;

    TokensApi(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(AccessRpcs.CREATE_TOKEN, this::create),
                Endpoint.unary(AccessRpcs.PUT_TOKEN, (call, request) -> save(call, request, true)),
                Endpoint.unary(AccessRpcs.GET_TOKEN, this::get),
                Endpoint.unary(AccessRpcs.LIST_TOKENS, this::list),
                Endpoint.unary(AccessRpcs.DELETE_TOKEN, this::delete));
    }

    private Future<Token> create(Call call, Token request) {
        String name = request.getName().isEmpty()
                ? "t-" + Long.toString(RandomIds.next(), Character.MAX_RADIX)
                : request.getName();
        return save(call, request.toBuilder().setName(name).build(), false);
    }

    private Future<Token> save(Call call, Token request, boolean mayExist) {
        Names.requireChosen(Catalog.TOKEN.name(), request.getName());
        Token spec = withExpiry(request).clearTtl().clearToken().build();
        requireNoMoreThan(call.caller(), spec);
        String secret = Secrets.generate(LocalPrincipals.TOKEN_PREFIX);
        AtomicBoolean issued = new AtomicBoolean();
        return catalog.workspace(request.getWorkspace())
                .compose(workspace -> catalog.store()
                        .put(Catalog.TOKEN, workspace.name(), request.getName(), request.getEtag(), current -> {
                            if (current.isPresent() && !mayExist) {
                                throw Reason.ALREADY_EXISTS.because(
                                        "There already is a token \"" + request.getName() + "\".");
                            }
                            issued.set(current.isEmpty());
                            return new Draft<>(spec, workspace.id(), ByteString.EMPTY, Secrets.hash(secret));
                        }))
                .map(TokensApi::describe)
                .map(token -> issued.get() ? token.toBuilder().setToken(secret).build() : token);
    }

    private static Token.Builder withExpiry(Token request) {
        if (request.hasTtl() && request.hasExpireTime()) {
            throw Reason.INVALID_ARGUMENT.because("Give ttl or expireTime, not both.");
        }
        if (!Timestamps.isValid(request.getExpireTime())) {
            throw Reason.INVALID_ARGUMENT.because("expireTime is not a valid time.");
        }
        Token.Builder token = request.toBuilder();
        if (request.hasTtl()) {
            long ttl = Durations.millisWithin("ttl", request.getTtl(), 1, MAX_TTL);
            token.setExpireTime(Timestamps.fromMillis(System.currentTimeMillis() + ttl));
        }
        return token;
    }

    private static void requireNoMoreThan(Caller issuer, Token issued) {
        if (!issuer.grants().include(Grants.parse(issued.getGrantsList()))) {
            throw Reason.PERMISSION_DENIED.because(
                    "A token can pass on only grants that it holds itself, on the same pattern or on \"#\".");
        }
        if (LocalPrincipals.expiresMillis(issued) > issuer.expiresMillis()) {
            throw Reason.PERMISSION_DENIED.because("A token cannot issue one that outlives it; set a shorter ttl.");
        }
    }

    private Future<Token> get(Call call, GetRequest request) {
        return catalog.get(Catalog.TOKEN, request.getWorkspace(), request.getName())
                .map(TokensApi::describe);
    }

    private Future<TokenPage> list(Call call, ListRequest request) {
        return catalog.page(Catalog.TOKEN, request, token -> true)
                .map(page -> TokenPage.newBuilder()
                        .addAllTokens(page.resources().stream()
                                .map(TokensApi::describe)
                                .toList())
                        .setNextPageToken(page.nextToken())
                        .build());
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        return catalog.delete(Catalog.TOKEN, request, token -> {});
    }

    private static Token describe(Resource<Token> token) {
        boolean expired = LocalPrincipals.expiresMillis(token.spec()) <= System.currentTimeMillis();
        return token.spec().toBuilder()
                .setEtag(token.etag())
                .setStatus(TokenStatus.newBuilder()
                        .setCreateTime(token.createTime())
                        .setExpired(expired))
                .build();
    }
}
