package io.cellbus.platform.secret;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.secret.Envelope.Owner;
import java.util.Optional;

/**
 * Encrypts and decrypts with the keys as they were at one moment.
 *
 * @param currentId the key that encrypts; empty only if the keyring is, and no key was ever chosen
 */
public record Sealer(Keyring keyring, Optional<String> currentId) {
    /** Gives back the stored envelope if it holds this value, so that saving a value again changes nothing. */
    public Envelope seal(ByteString value, Owner owner, Optional<Envelope> stored) {
        return stored.filter(old ->
                        failureToOpen(old, owner).isEmpty() && open(old, owner).equals(value))
                .orElseGet(() -> Envelope.seal(value, owner, currentKey()));
    }

    public ByteString open(Envelope envelope, Owner owner) {
        return envelope.open(owner, keyring);
    }

    /** A sentence for a resource's status. */
    public Optional<String> failureToOpen(Envelope envelope, Owner owner) {
        try {
            open(envelope, owner);
            return Optional.empty();
        } catch (CellbusException e) {
            return Optional.of(e.problem().getDetail());
        }
    }

    private Key currentKey() {
        return keyring.require(currentId.orElseThrow(
                () -> Reason.WRONG_STATE.because("This server has no key to encrypt secrets with. Set "
                        + Keyring.KEY_FILE + " or " + Keyring.KEYS + ".")));
    }
}
