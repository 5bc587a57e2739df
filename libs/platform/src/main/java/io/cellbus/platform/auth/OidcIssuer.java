package io.cellbus.platform.auth;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.net.InetAddresses;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.OidcPrincipal;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.v1.Token;
import io.cellbus.platform.Failures;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jose4j.http.Get;
import org.jose4j.json.JsonUtil;
import org.jose4j.jwa.AlgorithmConstraints.ConstraintType;
import org.jose4j.jwk.HttpsJwks;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.keys.resolvers.HttpsJwksVerificationKeyResolver;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/** Verifies the JWTs of one outside issuer, whose keys it finds by OIDC discovery at first use. Blocking. */
public final class OidcIssuer {
    private static final String WORKSPACE_CLAIM = "cellbus_workspace";
    private static final String GRANTS_CLAIM = "cellbus_grants";
    private static final String[] ALGORITHMS = {
        "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"
    };
    private static final int HTTP_TIMEOUT_MILLIS = 5_000;
    private static final int CLOCK_SKEW_SECONDS = 30;
    private static final long KEY_CACHE_SECONDS = 300;

    private static final Duration REST_AFTER_OUTAGE = Duration.ofSeconds(2);

    private record Outage(CellbusException failure, long atNanos) {}

    private final String issuer;
    private final String audience;
    private @Nullable JwtConsumer consumer;
    private volatile @Nullable Outage outage;

    public OidcIssuer(String issuer, String audience) {
        this.issuer = requireProtected(issuer);
        this.audience = audience;
    }

    public static boolean looksLikeJwt(String token) {
        return CharMatcher.is('.').countIn(token) == 2;
    }

    public Caller verify(String jwt) {
        Outage last = outage;
        if (last != null && System.nanoTime() - last.atNanos() < REST_AFTER_OUTAGE.toNanos()) {
            throw last.failure();
        }
        try {
            JwtClaims claims = consumer().processToClaims(jwt);
            String workspace = claims.getStringClaimValue(WORKSPACE_CLAIM);
            if (workspace == null || !(claims.getClaimValue(GRANTS_CLAIM) instanceof List<?> grants)) {
                throw refused("it needs the claims " + WORKSPACE_CLAIM + " and " + GRANTS_CLAIM + ".");
            }
            Grants held = parse(grants);
            OidcPrincipal.Builder subject = OidcPrincipal.newBuilder()
                    .setSubject(Objects.requireNonNullElse(claims.getSubject(), ""))
                    .setWorkspace(workspace)
                    .addAllGrants(held.entries());
            return new Caller(
                    workspace,
                    held,
                    claims.getExpirationTime().getValueInMillis(),
                    Principal.newBuilder().setOidc(subject).build());
        } catch (InvalidJwtException e) {
            if (Throwables.getRootCause(e) instanceof IOException) {
                throw unreachable(e);
            }
            // The library's own messages quote the token.
            throw refused(e.hasExpired() ? "it has expired." : "its signature, issuer, audience or times do not hold.");
        } catch (MalformedClaimException e) {
            throw refused(e.getMessage());
        }
    }

    private static Grants parse(List<?> grants) {
        Token.Builder token = Token.newBuilder();
        try {
            JsonFormat.parser().merge(JsonUtil.toJson(Map.of("grants", grants)), token);
            return Grants.parse(token.getGrantsList());
        } catch (InvalidProtocolBufferException | CellbusException e) {
            throw refused(GRANTS_CLAIM + ": " + e.getMessage());
        }
    }

    private synchronized JwtConsumer consumer() {
        if (consumer == null) {
            Get http = new Get();
            http.setConnectTimeout(HTTP_TIMEOUT_MILLIS);
            http.setReadTimeout(HTTP_TIMEOUT_MILLIS);
            http.setRetries(0);
            HttpsJwks keys = new HttpsJwks(discoverKeysUrl(http));
            keys.setSimpleHttpGet(http);
            keys.setDefaultCacheDuration(KEY_CACHE_SECONDS);
            keys.setRetainCacheOnErrorDuration(KEY_CACHE_SECONDS);
            consumer = new JwtConsumerBuilder()
                    .setExpectedIssuer(issuer)
                    .setExpectedAudience(audience)
                    .setRequireExpirationTime()
                    .setAllowedClockSkewInSeconds(CLOCK_SKEW_SECONDS)
                    .setJwsAlgorithmConstraints(ConstraintType.PERMIT, ALGORITHMS)
                    .setVerificationKeyResolver(new HttpsJwksVerificationKeyResolver(keys))
                    .build();
        }
        return consumer;
    }

    private String discoverKeysUrl(Get http) {
        String url = CharMatcher.is('/').trimTrailingFrom(issuer) + "/.well-known/openid-configuration";
        try {
            return requireProtected(
                    String.valueOf(JsonUtil.parseJson(http.get(url).getBody()).get("jwks_uri")));
        } catch (IOException | JoseException | IllegalArgumentException e) {
            throw unreachable(e);
        }
    }

    /** Whoever could change the keys in transit could sign any token. */
    private static String requireProtected(String url) {
        URI uri = URI.create(url);
        String host = String.valueOf(uri.getHost());
        boolean loopback = host.equals("localhost")
                || (InetAddresses.isUriInetAddress(host)
                        && InetAddresses.forUriString(host).isLoopbackAddress());
        if (!"https".equals(uri.getScheme()) && !("http".equals(uri.getScheme()) && loopback)) {
            throw new IllegalArgumentException("The OIDC URL " + url + " must start with https://.");
        }
        return url;
    }

    private static CellbusException refused(@Nullable String why) {
        return Reason.UNAUTHENTICATED.because("The JWT is refused: " + why);
    }

    private CellbusException unreachable(Exception cause) {
        CellbusException failure = Reason.UNAVAILABLE.because(
                "The OIDC issuer's keys cannot be fetched (" + Failures.rootMessage(cause) + ").", cause);
        outage = new Outage(failure, System.nanoTime());
        return failure;
    }
}
