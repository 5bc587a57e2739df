package io.cellbus.platform.service;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.v1.Stored;
import io.cellbus.client.transport.Connection;
import io.cellbus.client.transport.Endpoint;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.ServiceTokens;
import io.cellbus.platform.lease.ReplicaSettings;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.Config;

/** Another service of the cell, called over gRPC with this one's token. It connects at first use. Thread-safe. */
public final class Neighbour {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final String name;
    private final String urlSetting;
    private final Optional<Endpoint> endpoint;
    private final Optional<Connection> shared;

    Neighbour(String service, Config config, Supplier<String> token, Context context) {
        this.name = service + "-svc";
        this.urlSetting = "cellbus.services." + service + ".url";
        try {
            this.endpoint = config.getOptionalValue(urlSetting, String.class)
                    .map(url ->
                            new Endpoint(URI.create(url.strip()), token, ReplicaSettings.trustOf(config), Map.of()));
            this.shared = endpoint.map(where -> new Connection(context, where));
        } catch (CellbusException | IllegalArgumentException e) {
            throw new ConfigurationException(urlSetting + ": " + e.getMessage());
        }
    }

    /** Stops the start of a service that can do nothing without knowing where this one is. */
    Neighbour required() {
        if (endpoint.isEmpty()) {
            throw new ConfigurationException(unplaced().getMessage());
        }
        return this;
    }

    /** Answers on the caller's context. Nothing is retried. */
    public <Q extends Message, R extends Message> Future<R> call(Rpc<Q, R> rpc, Q request) {
        if (shared.isEmpty()) {
            return Future.failedFuture(unplaced());
        }
        return Futures.here(
                shared.get().call(rpc, request, TIMEOUT).recover(failure -> Future.failedFuture(explain(failure))));
    }

    /** A call that changes nothing, so that even one that is cut off has stored nothing. */
    public <Q extends Message, R extends Message> Future<R> ask(Rpc<Q, R> rpc, Q request) {
        return call(rpc, request)
                .recover(
                        failure -> Future.failedFuture(Failures.explain(failure).withStored(Stored.NO)));
    }

    /** A connection of one's own, for streams. Its failures need {@link #explain} before a user sees them. */
    public Connection connect(Context context) {
        return new Connection(context, endpoint.orElseThrow(this::unplaced));
    }

    public CellbusException explain(Throwable failure) {
        CellbusException known = Failures.explain(failure);
        String advice = switch (known.reason()) {
            case UNAUTHENTICATED -> " Check " + ServiceTokens.SETTING + " and cellbus.tls.trust.";
            case UNKNOWN_CALL -> " Check " + urlSetting + ".";
            default -> "";
        };
        return advice.isEmpty() && known.reason() != Reason.UNAVAILABLE && !Failures.isOfTheLink(known)
                ? known
                : Reason.UNAVAILABLE
                        .because("This needs " + name + ", which is unavailable. " + known.getMessage() + advice)
                        .withStored(known.stored());
    }

    private CellbusException unplaced() {
        return Reason.UNAVAILABLE.because("This needs " + name + ". Set " + urlSetting + " to its URL.");
    }
}
