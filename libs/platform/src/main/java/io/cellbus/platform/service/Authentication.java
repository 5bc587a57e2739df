package io.cellbus.platform.service;

import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Authenticator;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.auth.ServiceTokens;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.LookupCache;
import io.quarkus.arc.All;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** The one authenticator of a process. It knows services and replicas itself, and leaves users to the principals. */
@Singleton
final class Authentication implements Authenticator {
    private final ServiceTokens services;
    private final List<Replica<?>> replicas;
    private final Principals users;
    private final LookupCache<String, Caller> knownReplicas = new LookupCache<>(Duration.ofMinutes(1));

    Authentication(ServiceTokens services, @All List<Replica<?>> replicas, Principals users) {
        this.services = services;
        this.replicas = replicas;
        this.users = users;
    }

    @Override
    public Future<Caller> authenticate(String token) {
        if (services.accept(token)) {
            return Future.succeededFuture(Caller.SERVICE);
        }
        return token.startsWith(Session.SECRET_PREFIX)
                ? knownReplicas.get(token, () -> replicaWith(token))
                : users.identify(token);
    }

    private Future<Caller> replicaWith(String secret) {
        return Futures.all(replicas.stream()
                        .map(replica -> replica.knowsSecret(secret))
                        .toList())
                .compose(known ->
                        known.contains(true) ? Future.succeededFuture(Caller.REPLICA) : users.identify(secret));
    }
}
