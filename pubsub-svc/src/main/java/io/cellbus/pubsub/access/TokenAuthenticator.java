package io.cellbus.pubsub.access;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Token;
import io.cellbus.platform.auth.Authenticator;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.OidcIssuer;
import io.cellbus.platform.auth.Secrets;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.LookupCache;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;

/** Knows the cell's admin token, the workspaces' tokens, the other replicas, and an outside issuer's JWTs. */
@Singleton
final class TokenAuthenticator implements Authenticator {
    static final String TOKEN_PREFIX = "cb_";

    private static final int MIN_ADMIN_TOKEN_LENGTH = 32;

    /** Threads of its own, so that an issuer that hangs does not hold up the object store's. */
    private final WorkerExecutor verifier;

    private final Catalog catalog;
    private final Replica<Broker> replica;
    private final LookupCache<String, Caller> known;
    private final String adminTokenHash;
    private final Optional<OidcIssuer> issuer;

    TokenAuthenticator(Vertx vertx, Config config, Catalog catalog, Replica<Broker> replica) {
        String adminToken = config.getOptionalValue("cellbus.auth.admin-token", String.class)
                .orElse("")
                .strip();
        if (adminToken.length() < MIN_ADMIN_TOKEN_LENGTH) {
            throw new ConfigurationException(
                    "Set cellbus.auth.admin-token to " + MIN_ADMIN_TOKEN_LENGTH + " or more random characters.");
        }
        this.verifier = vertx.createSharedWorkerExecutor("cellbus-oidc", 2);
        this.catalog = catalog;
        this.replica = replica;
        this.known = catalog.newCache();
        this.adminTokenHash = Secrets.hash(adminToken);
        this.issuer = config.getOptionalValue("cellbus.auth.oidc.issuer", String.class)
                .map(url -> new OidcIssuer(url, config.getValue("cellbus.auth.oidc.audience", String.class)));
    }

    @Override
    public Future<Caller> authenticate(String token) {
        return known.get(token, () -> look(token));
    }

    private Future<Caller> look(String token) {
        String hash = Secrets.hash(token);
        if (hash.equals(adminTokenHash)) {
            return Future.succeededFuture(Caller.CELL_ADMIN);
        }
        if (token.startsWith(TOKEN_PREFIX)) {
            return catalog.store()
                    .findByLookup(Catalog.TOKEN, hash)
                    .map(found -> callerOf(
                            found.orElseThrow(TokenAuthenticator::unknown).spec()));
        }
        if (token.startsWith(Session.SECRET_PREFIX)) {
            return replica.knowsSecret(token)
                    .compose(yes -> yes ? Future.succeededFuture(Caller.REPLICA) : Future.failedFuture(unknown()));
        }
        if (issuer.isPresent() && OidcIssuer.looksLikeJwt(token)) {
            return verifier.executeBlocking(() -> issuer.get().verify(token), false);
        }
        return Future.failedFuture(unknown());
    }

    static Caller callerOf(Token token) {
        long expires = token.hasExpireTime() ? Timestamps.toMillis(token.getExpireTime()) : Caller.NEVER;
        return new Caller(token.getWorkspace(), Grants.parse(token.getGrantsList()), expires, false);
    }

    private static CellbusException unknown() {
        return Reason.UNAUTHENTICATED.because("The token is not known here, or has been revoked.");
    }
}
