package io.cellbus.cell.keys;

import com.google.protobuf.Empty;
import io.cellbus.api.grpc.SecretRpcs;
import io.cellbus.api.v1.SecretKey;
import io.cellbus.api.v1.SecretKeys;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "keys", description = "Show the keys that encrypt secrets, and which are in use.")
public final class KeysCommand extends ClientCommand {
    private static final String ROW = "%-16s  %-7s  %s\n";

    @Override
    protected void run(Cellbus cell) throws IOException {
        print(list(cell));
    }

    static SecretKeys list(Cellbus cell) {
        return cell.callAndWait(SecretRpcs.LIST_SECRET_KEYS, Empty.getDefaultInstance());
    }

    static void print(SecretKeys keys) throws IOException {
        StringBuilder table = new StringBuilder(String.format(ROW, "ID", "SECRETS", "STATE"));
        for (SecretKey key : keys.getKeysList()) {
            String use = key.getCurrent() ? "current" : key.getSecrets() > 0 ? "in use" : "unused";
            table.append(String.format(ROW, key.getId(), key.getSecrets(), key.getMissing() ? use + ", missing" : use));
        }
        Terminal.print(table.toString());
    }
}
