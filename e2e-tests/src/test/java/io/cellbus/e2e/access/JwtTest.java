package io.cellbus.e2e.access;

import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Replies.refused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Issuer;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;
import org.jose4j.lang.JoseException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class JwtTest extends SharedCellTest {
    static final List<Named<Consumer<JwtClaims>>> FLAWS = List.of(
            named("expired", claims -> claims.setExpirationTimeMinutesInTheFuture(-60)),
            named("no expiry", claims -> claims.unsetClaim("exp")),
            named(
                    "not valid yet",
                    claims -> claims.setNotBefore(
                            NumericDate.fromSeconds(NumericDate.now().getValue() + 1200))),
            named("another audience", claims -> claims.setAudience("another")),
            named("no audience", claims -> claims.unsetClaim("aud")),
            named("another issuer", claims -> claims.setClaim("iss", claims.getClaimValue("iss") + "/another")),
            named("no workspace", claims -> claims.unsetClaim("cellbus_workspace")),
            named("malformed grants", claims -> claims.setClaim("cellbus_grants", "everything")));

    private JwtClaims claims;

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
        claims = issuer.claims(api.workspace(), "t");
    }

    @Test
    void aGoodJwtHasItsGrantsInItsWorkspace() throws JoseException {
        Caller holder = api.as(issuer.sign(claims));
        holder.publishTexts("t", List.of("signed"));
        assertThat(holder.readTexts("t")).containsExactly("signed");

        refused(holder.delete("/topics/t"), Reason.PERMISSION_DENIED);
        refused(holder.tryPublish("other", List.of(text("a"))), Reason.PERMISSION_DENIED);
        refused(holder.in("default").get("/topics"), Reason.PERMISSION_DENIED);
    }

    @ParameterizedTest
    @FieldSource("FLAWS")
    void flawedClaimsAreRefused(Consumer<JwtClaims> flaw) throws JoseException {
        flaw.accept(claims);
        requireRefused(issuer.sign(claims));
    }

    @Test
    void anotherKeyIsRefused() throws JoseException {
        requireRefused(Issuer.sign(claims, Issuer.newKey()));
    }

    @Test
    void anUnsignedJwtIsRefused() {
        requireRefused(base64("{\"alg\":\"none\"}") + "." + base64(claims.toJson()) + ".");
    }

    private void requireRefused(String jwt) {
        refused(api.as(jwt).tryPublish("t", List.of(text("a"))), Reason.UNAUTHENTICATED);
        assertThat(api.count("t")).isZero();
    }

    private static String base64(String json) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(UTF_8));
    }
}
