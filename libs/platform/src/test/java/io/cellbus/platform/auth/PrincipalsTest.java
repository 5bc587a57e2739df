package io.cellbus.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSetMultimap;
import io.cellbus.api.stored.OidcPrincipal;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.stored.TokenPrincipal;
import io.cellbus.api.v1.Action;
import io.vertx.core.Future;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PrincipalsTest {
    private static final Grants READER = new Grants(ImmutableSetMultimap.of(Action.CONSUME, TopicPattern.parse("a.*")));

    /** As when pubsub-svc is down. */
    private final Principals principals = new Principals() {
        @Override
        public Future<Caller> identify(String token) {
            return Future.failedFuture("down");
        }

        @Override
        public Future<Optional<Grants>> grantsOfToken(String workspace, TokenPrincipal token) {
            return Future.failedFuture("down");
        }
    };

    @Test
    void aJwtsGrantsHoldInItsOwnWorkspaceOnly() {
        Principal saved = Principal.newBuilder()
                .setOidc(OidcPrincipal.newBuilder().setWorkspace("w").addAllGrants(READER.entries()))
                .build();

        assertThat(principals.grants("w", saved).result()).contains(READER);
        assertThat(principals.grants("other", saved).result()).isEmpty();
    }

    @Test
    void theCellsAdminHasEverythingAndAnUnknownKindOfPrincipalNothing() {
        assertThat(principals.grants("w", Caller.CELL_ADMIN.principal()).result())
                .contains(Grants.EVERYTHING);
        assertThat(principals.grants("w", Principal.getDefaultInstance()).result())
                .isEmpty();
    }
}
