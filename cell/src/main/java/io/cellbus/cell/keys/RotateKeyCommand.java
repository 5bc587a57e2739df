package io.cellbus.cell.keys;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SecretRpcs;
import io.cellbus.api.v1.RotateSecretKeyRequest;
import io.cellbus.api.v1.SecretKey;
import io.cellbus.api.v1.SecretKeys;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.KeyFile;
import io.cellbus.client.Cellbus;
import io.cellbus.platform.secret.Keyring;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rotate-key", description = "Encrypt all secrets with a new key, and retire the old one.")
public final class RotateKeyCommand extends ClientCommand {
    @Option(
            names = "--to",
            paramLabel = "ID",
            description = "A key that you have given every replica. Without it, the local cell gets a new one.")
    @Nullable
    String keyId;

    @Override
    protected void run(Cellbus cell) throws IOException {
        SecretKeys keys = keyId == null ? rotateLocally(cell, dataDirectory()) : rotate(cell, keyId);
        KeysCommand.print(keys);
        List<String> left = ids(keys, key -> !key.getCurrent() && key.getSecrets() > 0);
        if (!left.isEmpty()) {
            throw Reason.WRONG_STATE.because("Some secrets could not be decrypted, and still need the key "
                    + String.join(", ", left) + ". `" + Terminal.command()
                    + " get secrets` says why. Add the key, or set their values again.");
        }
    }

    /** A key is on disk before it is used, and is retired only when unused, so this may be cut off anywhere. */
    private static SecretKeys rotateLocally(Cellbus cell, DataDirectory data) throws IOException {
        KeyFile file = data.keys();
        List<String> loaded = ids(KeysCommand.list(cell), key -> !key.getMissing());
        if (data.runningUrl().isEmpty()
                || loaded.isEmpty()
                || !loaded.equals(file.read().ids())) {
            throw Reason.INVALID_ARGUMENT.because("The cell does not take its keys from " + file.path()
                    + ". Add a new key to the keyring of every replica, and name it with --to.");
        }
        try (FileChannel turn = FileChannel.open(data.path().resolve("secrets.lock"), CREATE, WRITE)) {
            turn.lock();
            List<String> unused =
                    ids(rotate(cell, file.addNewKey()), key -> !key.getCurrent() && key.getSecrets() == 0);
            Keyring all = file.read();
            data.retiredKeys().add(all.only(unused::contains));
            file.write(all.only(id -> !unused.contains(id)));
        }
        Terminal.note("Keep a copy of " + file.path() + ". Earlier backups need the old key, which is now in "
                + data.retiredKeys().path() + ".");
        return KeysCommand.list(cell);
    }

    private static SecretKeys rotate(Cellbus cell, String to) {
        return cell.callAndWait(
                SecretRpcs.ROTATE_SECRET_KEY,
                RotateSecretKeyRequest.newBuilder().setKeyId(to).build());
    }

    private static List<String> ids(SecretKeys keys, Predicate<SecretKey> wanted) {
        return keys.getKeysList().stream().filter(wanted).map(SecretKey::getId).toList();
    }
}
