package io.cellbus.platform.auth;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/** What the services show each other. The first is sent and all are accepted, so that it can change without a pause. */
@Singleton
public final class ServiceTokens {
    public static final String SETTING = "cellbus.auth.service-token";

    private final ImmutableSet<String> tokens;

    ServiceTokens(Config config) {
        this.tokens = Splitter.on(',')
                .splitToStream(config.getOptionalValue(SETTING, String.class).orElse(""))
                .map(token -> Secrets.requireStrong(SETTING, token))
                .collect(ImmutableSet.toImmutableSet());
    }

    public String own() {
        return tokens.asList().getFirst();
    }

    public boolean accept(String token) {
        return tokens.contains(token);
    }
}
