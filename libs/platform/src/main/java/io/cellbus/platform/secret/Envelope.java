package io.cellbus.platform.secret;

import com.google.protobuf.ByteString;
import io.cellbus.api.Reason;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;

/** A value under AES-256-GCM, laid out as docs/formats.md says. It opens only for the resource that it was made for. */
public record Envelope(ByteString bytes) {
    private static final byte VERSION = 1;
    private static final int NONCE_START = 1 + Key.ID_BYTES;
    private static final int NONCE_BYTES = 12;
    private static final int HEADER_BYTES = NONCE_START + NONCE_BYTES;
    private static final int TAG_BYTES = 16;

    /** The resource that a value belongs to. No name holds a slash. */
    public record Owner(String workspace, String kind, String name) {
        private byte[] encoded() {
            return (workspace + "/" + kind + "/" + name).getBytes(StandardCharsets.UTF_8);
        }
    }

    static Envelope seal(ByteString value, Owner owner, Key key) {
        byte[] nonce = new byte[NONCE_BYTES];
        new SecureRandom().nextBytes(nonce);
        byte[] header = ByteBuffer.allocate(HEADER_BYTES)
                .put(VERSION)
                .put(HexFormat.of().parseHex(key.id()))
                .put(nonce)
                .array();
        return new Envelope(ByteString.copyFrom(header).concat(crypt(Cipher.ENCRYPT_MODE, key, header, owner, value)));
    }

    /** Empty if the envelope is too short to name one. */
    public String keyId() {
        return bytes.size() < NONCE_START
                ? ""
                : HexFormat.of().formatHex(bytes.substring(1, NONCE_START).toByteArray());
    }

    ByteString open(Owner owner, Keyring keyring) {
        if (bytes.size() < HEADER_BYTES + TAG_BYTES || bytes.byteAt(0) != VERSION) {
            throw Reason.DATA_CORRUPT.because(
                    "The secret is damaged, or was saved by a later version of Cellbus. Set its value again.");
        }
        byte[] header = bytes.substring(0, HEADER_BYTES).toByteArray();
        return crypt(Cipher.DECRYPT_MODE, keyring.require(keyId()), header, owner, bytes.substring(HEADER_BYTES));
    }

    private static ByteString crypt(int mode, Key key, byte[] header, Owner owner, ByteString input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(
                    mode,
                    key.material(),
                    new GCMParameterSpec(TAG_BYTES * Byte.SIZE, header, NONCE_START, NONCE_BYTES));
            cipher.updateAAD(header);
            cipher.updateAAD(owner.encoded());
            return ByteString.copyFrom(cipher.doFinal(input.toByteArray()));
        } catch (AEADBadTagException e) {
            throw Reason.DATA_CORRUPT.because(
                    "The secret is damaged, or belongs to another resource. Set its value again.", e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has AES-GCM.", e);
        }
    }
}
