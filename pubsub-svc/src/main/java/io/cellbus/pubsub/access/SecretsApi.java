package io.cellbus.pubsub.access;

import com.google.protobuf.Empty;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SecretRpcs;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.RotateSecretKeyRequest;
import io.cellbus.api.v1.Secret;
import io.cellbus.api.v1.SecretKeys;
import io.cellbus.api.v1.SecretPage;
import io.cellbus.api.v1.SecretStatus;
import io.cellbus.platform.Names;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Specs;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.secret.Envelope;
import io.cellbus.platform.secret.Envelope.Owner;
import io.cellbus.platform.secret.Sealer;
import io.cellbus.platform.secret.Vault;
import io.cellbus.pubsub.catalog.Catalog;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.Pool;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;

@Singleton
final class SecretsApi implements Api {
    private static final Kind<Secret> SECRET = new Kind<>("secret", Secret.getDefaultInstance());
    private static final int VALUE_BYTES = 64 * Limits.KIB;

    private final Catalog catalog;
    private final Vault vault;

    SecretsApi(Vertx vertx, Pool pool, Config config, Catalog catalog) {
        this.catalog = catalog;
        this.vault = new Vault(vertx, pool, Catalog.SCHEMA, name -> config.getOptionalValue(name, String.class));
    }

    void start(@Observes StartupEvent event) {
        try {
            vault.checkAtStart();
        } catch (CellbusException e) {
            throw new ConfigurationException(e.getMessage());
        }
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(SecretRpcs.PUT_SECRET, this::put),
                Endpoint.unary(SecretRpcs.GET_SECRET, this::get),
                Endpoint.unary(SecretRpcs.LIST_SECRETS, this::list),
                Endpoint.unary(SecretRpcs.DELETE_SECRET, this::delete),
                Endpoint.unary(SecretRpcs.LIST_SECRET_KEYS, (call, request) -> vault.keys()),
                Endpoint.unary(SecretRpcs.ROTATE_SECRET_KEY, this::rotate));
    }

    private Future<Secret> put(Call call, Secret request) {
        Names.requireChosen(SECRET.name(), request.getName());
        Limits.requireBytes("The value", request.getValueBytes().size(), VALUE_BYTES);
        if (request.hasValue() && request.getValue().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("value is empty. Give one, or leave it out to keep the stored one.");
        }
        Secret spec = Specs.withDefaults(request, SECRET.prototype()).toBuilder()
                .clearValue()
                .build();
        return catalog.workspace(request.getWorkspace())
                .compose(workspace -> vault.withSealer(sealer -> catalog.store()
                        .put(
                                SECRET,
                                workspace.name(),
                                spec.getName(),
                                request.getEtag(),
                                current -> new Draft<>(spec, workspace.id())
                                        .withSecret(seal(request, current.map(SecretsApi::envelope), sealer)
                                                .bytes()))
                        .map(saved -> describe(saved, sealer))));
    }

    private static Envelope seal(Secret request, Optional<Envelope> stored, Sealer sealer) {
        return request.hasValue()
                ? sealer.seal(request.getValueBytes(), owner(request), stored)
                : stored.orElseThrow(() -> Reason.INVALID_ARGUMENT.because("A new secret needs a value."));
    }

    private Future<Secret> get(Call call, GetRequest request) {
        return vault.withSealer(sealer ->
                catalog.get(SECRET, request.getWorkspace(), request.getName()).map(found -> describe(found, sealer)));
    }

    private Future<SecretPage> list(Call call, ListRequest request) {
        return vault.withSealer(sealer -> catalog.page(SECRET, request, secret -> true)
                .map(page -> SecretPage.newBuilder()
                        .addAllSecrets(page.resources().stream()
                                .map(secret -> describe(secret, sealer))
                                .toList())
                        .setNextPageToken(page.nextToken())
                        .build()));
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        return catalog.delete(SECRET, request, secret -> {});
    }

    private Future<SecretKeys> rotate(Call call, RotateSecretKeyRequest request) {
        if (request.getKeyId().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("Give keyId, one of those that GET /v1/secret-keys lists.");
        }
        return vault.rotateTo(request.getKeyId());
    }

    private static Secret describe(Resource<Secret> secret, Sealer sealer) {
        Envelope envelope = envelope(secret);
        return secret.spec().toBuilder()
                .setEtag(secret.etag())
                .setStatus(SecretStatus.newBuilder()
                        .setCreateTime(secret.createTime())
                        .setKeyId(envelope.keyId())
                        .setError(sealer.failureToOpen(
                                        envelope, new Owner(secret.workspace(), SECRET.name(), secret.name()))
                                .orElse("")))
                .build();
    }

    private static Envelope envelope(Resource<Secret> secret) {
        return new Envelope(secret.secret());
    }

    private static Owner owner(Secret secret) {
        return new Owner(secret.getWorkspace(), SECRET.name(), secret.getName());
    }
}
