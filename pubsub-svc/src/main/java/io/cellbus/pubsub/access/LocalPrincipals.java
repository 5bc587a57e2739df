package io.cellbus.pubsub.access;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.stored.TokenPrincipal;
import io.cellbus.api.v1.Token;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.OidcIssuer;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.auth.Secrets;
import io.cellbus.platform.auth.ServiceTokens;
import io.cellbus.platform.resource.LookupCache;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Catalog;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;

/** Knows the cell's admin token, the workspaces' tokens, and an outside issuer's JWTs. */
@Singleton
final class LocalPrincipals implements Principals {
    static final String TOKEN_PREFIX = "cb_";

    private static final String ADMIN_TOKEN = "cellbus.auth.admin-token";

    private record TokenKey(String workspace, TokenPrincipal token) {}

    /** Threads of its own, so that an issuer that hangs does not hold up the object store's. */
    private final WorkerExecutor verifier;

    private final Catalog catalog;
    private final LookupCache<TokenKey, Optional<Grants>> grants;
    private final LookupCache<String, Caller> known;
    private final String adminTokenHash;
    private final Optional<OidcIssuer> issuer;

    LocalPrincipals(Vertx vertx, Config config, Catalog catalog, ServiceTokens services) {
        String adminToken = Secrets.requireStrong(
                ADMIN_TOKEN, config.getOptionalValue(ADMIN_TOKEN, String.class).orElse(""));
        if (services.accept(adminToken)) {
            throw new ConfigurationException(
                    "Give " + ServiceTokens.SETTING + " another value than " + ADMIN_TOKEN + ".");
        }
        this.verifier = vertx.createSharedWorkerExecutor("cellbus-oidc", 2);
        this.catalog = catalog;
        this.grants = catalog.newCache();
        this.known = catalog.newCache();
        this.adminTokenHash = Secrets.hash(adminToken);
        this.issuer = config.getOptionalValue("cellbus.auth.oidc.issuer", String.class)
                .map(url -> new OidcIssuer(url, config.getValue("cellbus.auth.oidc.audience", String.class)));
    }

    @Override
    public Future<Caller> identify(String token) {
        return known.get(token, () -> look(token));
    }

    @Override
    public Future<Optional<Grants>> grantsOfToken(String workspace, TokenPrincipal token) {
        return grants.get(
                new TokenKey(workspace, token),
                () -> catalog.store()
                        .find(Catalog.TOKEN, workspace, token.getName())
                        .map(found -> found.filter(current -> current.id() == token.getId())
                                .map(current -> Grants.parse(current.spec().getGrantsList()))));
    }

    private Future<Caller> look(String token) {
        String hash = Secrets.hash(token);
        if (hash.equals(adminTokenHash)) {
            return Future.succeededFuture(Caller.CELL_ADMIN);
        }
        if (token.startsWith(TOKEN_PREFIX)) {
            return catalog.store()
                    .findByLookup(Catalog.TOKEN, hash)
                    .map(found -> callerOf(found.orElseThrow(LocalPrincipals::unknown)));
        }
        if (issuer.isPresent() && OidcIssuer.looksLikeJwt(token)) {
            return verifier.executeBlocking(() -> issuer.get().verify(token), false);
        }
        return Future.failedFuture(unknown());
    }

    private static Caller callerOf(Resource<Token> token) {
        Principal principal = Principal.newBuilder()
                .setToken(TokenPrincipal.newBuilder().setName(token.name()).setId(token.id()))
                .build();
        return new Caller(
                token.workspace(), Grants.parse(token.spec().getGrantsList()), expiresMillis(token.spec()), principal);
    }

    static long expiresMillis(Token token) {
        return token.hasExpireTime() ? Timestamps.toMillis(token.getExpireTime()) : Caller.NEVER;
    }

    private static CellbusException unknown() {
        return Reason.UNAUTHENTICATED.because("The token is not known here, or has been revoked.");
    }
}
