package io.cellbus.platform.secret;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.spec.SecretKeySpec;

/** An AES-256 key. Its id is derived from it, so no two keys can be given the same one. */
public final class Key {
    static final int ID_BYTES = 8;

    private static final int BYTES = 32;

    private final SecretKeySpec material;
    private final String id;

    private Key(byte[] bytes) {
        this.material = new SecretKeySpec(bytes, "AES");
        byte[] digest = Hashing.hmacSha256(bytes)
                .hashString("cellbus key id", StandardCharsets.UTF_8)
                .asBytes();
        this.id = HexFormat.of().formatHex(digest, 0, ID_BYTES);
    }

    public static Key generate() {
        byte[] bytes = new byte[BYTES];
        new SecureRandom().nextBytes(bytes);
        return new Key(bytes);
    }

    static Optional<Key> parse(String base64) {
        try {
            return Optional.of(Base64.getDecoder().decode(base64))
                    .filter(bytes -> bytes.length == BYTES)
                    .map(Key::new);
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    public String id() {
        return id;
    }

    SecretKeySpec material() {
        return material;
    }

    /** As a keyring's file has it. */
    String line() {
        return Base64.getEncoder().encodeToString(material.getEncoded()) + "  # " + id + "\n";
    }

    @Override
    public String toString() {
        return "key " + id;
    }
}
