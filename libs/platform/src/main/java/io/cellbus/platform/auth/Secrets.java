package io.cellbus.platform.auth;

import com.google.common.hash.Hashing;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Base64;

/** Bearer secrets. Only their hashes are stored; being random, they need no salt or stretching. */
public final class Secrets {
    private static final int RANDOM_BYTES = 32;
    private static final int MIN_CHOSEN_LENGTH = 32;

    private Secrets() {}

    public static String generate(String prefix) {
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
    }

    /** The value of a setting that holds a secret, without the white space around it. */
    public static String requireStrong(String setting, String value) {
        String secret = value.strip();
        if (secret.length() < MIN_CHOSEN_LENGTH) {
            throw new ConfigurationException(
                    "Set " + setting + " to " + MIN_CHOSEN_LENGTH + " or more random characters.");
        }
        return secret;
    }

    public static String hash(String secret) {
        return Hashing.sha256().hashString(secret, StandardCharsets.UTF_8).toString();
    }
}
