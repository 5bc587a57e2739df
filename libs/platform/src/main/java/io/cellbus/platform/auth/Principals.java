package io.cellbus.platform.auth;

import io.cellbus.api.stored.Principal;
import io.cellbus.api.stored.TokenPrincipal;
import io.vertx.core.Future;
import java.util.Optional;

/** The cell's users. pubsub-svc knows them, and a process without it asks. Thread-safe. */
public interface Principals {
    /** As {@link Authenticator#authenticate}, for the tokens of users only. */
    Future<Caller> identify(String token);

    /** Empty once the token is revoked. Its expiry does not count. */
    Future<Optional<Grants>> grantsOfToken(String workspace, TokenPrincipal token);

    /** What a resource of the workspace may do now, given who saved it. Empty if it must pause. */
    default Future<Optional<Grants>> grants(String workspace, Principal principal) {
        return switch (principal.getWhoCase()) {
            case CELL_ADMIN, SERVICE -> Future.succeededFuture(Optional.of(Grants.EVERYTHING));
            case TOKEN -> grantsOfToken(workspace, principal.getToken());
            case OIDC ->
                Future.succeededFuture(Optional.of(principal.getOidc())
                        .filter(saved -> saved.getWorkspace().equals(workspace))
                        .map(saved -> Grants.of(saved.getGrantsList())));
            case WHO_NOT_SET -> Future.succeededFuture(Optional.empty());
        };
    }
}
