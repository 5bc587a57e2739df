package io.cellbus.platform.service;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.DirectoryRpcs;
import io.cellbus.api.stored.TokenPrincipal;
import io.cellbus.api.v1.IdentifyRequest;
import io.cellbus.api.v1.Identity;
import io.cellbus.api.v1.TokenGrantsRequest;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.resource.LookupCache;
import io.quarkus.arc.DefaultBean;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;

/** Asks pubsub-svc, in a process without it. No answer is used for long, even while pubsub-svc is down. */
@Singleton
@DefaultBean
final class RemotePrincipals implements Principals {
    private static final Duration MAX_AGE = Duration.ofSeconds(1);

    private final Neighbour pubsub;
    private final LookupCache<String, Caller> callers = new LookupCache<>(MAX_AGE);
    private final LookupCache<TokenGrantsRequest, Optional<Grants>> grants = new LookupCache<>(MAX_AGE);

    RemotePrincipals(Neighbours neighbours) {
        this.pubsub = neighbours.pubsub();
    }

    @Override
    public Future<Caller> identify(String token) {
        return callers.get(
                token,
                () -> pubsub.ask(
                                DirectoryRpcs.IDENTIFY,
                                IdentifyRequest.newBuilder().setToken(token).build())
                        .map(RemotePrincipals::callerOf));
    }

    private static Caller callerOf(Identity identity) {
        if (identity.hasRefusal()) {
            throw Reason.UNAUTHENTICATED.because(identity.getRefusal());
        }
        return identity.getPrincipal().getCellAdmin()
                ? Caller.CELL_ADMIN
                : new Caller(
                        identity.getWorkspace(),
                        Grants.of(identity.getGrantsList()),
                        identity.getExpiresMillis(),
                        identity.getPrincipal());
    }

    @Override
    public Future<Optional<Grants>> grantsOfToken(String workspace, TokenPrincipal token) {
        TokenGrantsRequest request = TokenGrantsRequest.newBuilder()
                .setWorkspace(workspace)
                .setToken(token)
                .build();
        return grants.get(
                request,
                () -> pubsub.ask(DirectoryRpcs.GET_TOKEN_GRANTS, request)
                        .map(reply -> reply.getGrantsCount() == 0
                                ? Optional.empty()
                                : Optional.of(Grants.of(reply.getGrantsList()))));
    }
}
