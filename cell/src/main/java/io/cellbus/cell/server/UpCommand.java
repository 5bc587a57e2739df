package io.cellbus.cell.server;

import io.cellbus.api.Reason;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.database.EmbeddedDatabase;
import io.cellbus.cell.home.DataDirectory;
import io.cellbus.cell.home.DataOption;
import io.cellbus.cell.home.PrivateFiles;
import io.cellbus.cell.home.Settings;
import io.cellbus.fluxdb.objects.StoreSettings;
import io.cellbus.platform.auth.Secrets;
import io.cellbus.platform.auth.ServiceTokens;
import io.cellbus.platform.secret.Keyring;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Supplies whatever the cellbus.* settings lack, and runs the services on it. */
@Command(name = "up", description = "Run a whole cell in the foreground, until Ctrl-C.")
public final class UpCommand implements Callable<Integer> {
    private static final int DEFAULT_PORT = 7070;
    private static final String PORT = "cellbus.port";
    private static final String LISTEN = "cellbus.listen";
    private static final String CERTIFICATE = "cellbus.tls.certificate";
    private static final String KEY = "cellbus.tls.key";

    @Mixin
    DataOption data;

    @Option(names = "--port", paramLabel = "N", description = "The clear port, on loopback only (default: 7070).")
    @Nullable
    Integer port;

    @Option(
            names = "--listen",
            paramLabel = "HOST[:PORT]",
            description = "Also serve remote clients here, over TLS (default port: 7443).")
    @Nullable
    String listen;

    @Option(names = "--certificate", paramLabel = "PEM", description = "For --listen (default: a generated one).")
    @Nullable
    String certificate;

    @Option(names = "--key", paramLabel = "PEM", description = "The certificate's private key.")
    @Nullable
    String key;

    @Override
    public Integer call() throws IOException {
        Settings settings = Settings.load();
        Optional<ListenAddress> remote = given(listen, settings, LISTEN).map(ListenAddress::parse);
        Optional<TlsIdentity> supplied = suppliedIdentity(settings, remote.isPresent());
        DataDirectory directory = data.directory();
        try (Server server = new Server();
                Closeable _ = directory.claim()) {
            int wanted = port != null
                    ? port
                    : settings.config().getOptionalValue(PORT, Integer.class).orElse(DEFAULT_PORT);
            ListenAddress clear = new ListenAddress(ListenAddress.LOOPBACK, wanted).requireFree("--port");
            System.setProperty(PORT, Integer.toString(clear.port()));
            Welcome welcome = new Welcome(data, "http://" + clear);
            if (remote.isPresent()) {
                listen(remote.get().requireFree("--listen"), clear, supplied, welcome);
            }
            if (!settings.namesAdminToken()) {
                System.setProperty(Settings.ADMIN_TOKEN, PrivateFiles.secret(directory.adminToken()));
                welcome.tokenIsIn(directory.adminToken());
            }
            if (settings.get(ServiceTokens.SETTING).isEmpty()) {
                // The services here call only each other, so it is kept nowhere.
                System.setProperty(ServiceTokens.SETTING, Secrets.generate("cbs_"));
            }
            if (!settings.namesKeys()) {
                System.setProperty(Keyring.KEY_FILE, directory.keys().ensure().toString());
            }
            if (!settings.namesStore()) {
                System.setProperty(
                        StoreSettings.DIRECTORY,
                        PrivateFiles.createDirectory(directory.objects()).toString());
            }
            try (EmbeddedDatabase _ = settings.namesDatabase() ? null : startDatabase(directory)) {
                server.run(() -> {
                    directory.recordUrl("http://" + clear);
                    System.out.print(welcome.text());
                });
            }
        }
        return 0;
    }

    private void listen(ListenAddress address, ListenAddress clear, Optional<TlsIdentity> supplied, Welcome welcome)
            throws IOException {
        if (address.port() == clear.port()) {
            throw Reason.INVALID_ARGUMENT.because("--listen and --port both name " + clear.port() + ". Change one.");
        }
        TlsIdentity identity = supplied.isPresent()
                ? supplied.get()
                : TlsIdentity.selfSigned(data.directory().tls(), address.names(), Instant.now());
        System.setProperty(LISTEN, address.toString());
        System.setProperty(CERTIFICATE, identity.certificate().toString());
        System.setProperty(KEY, identity.key().toString());
        welcome.alsoListensOn(new ListenAddress(address.names().getFirst(), address.port()), identity);
    }

    private Optional<TlsIdentity> suppliedIdentity(Settings settings, boolean listening) throws IOException {
        Optional<Path> certificateFile =
                given(certificate, settings, CERTIFICATE).map(Path::of);
        Optional<Path> keyFile = given(key, settings, KEY).map(Path::of);
        if (certificateFile.isEmpty() && keyFile.isEmpty()) {
            return Optional.empty();
        }
        if (certificateFile.isEmpty() || keyFile.isEmpty() || !listening) {
            throw Reason.INVALID_ARGUMENT.because("--certificate and --key need each other, and --listen.");
        }
        return Optional.of(TlsIdentity.supplied(certificateFile.get(), keyFile.get()));
    }

    private static EmbeddedDatabase startDatabase(DataDirectory directory) {
        EmbeddedDatabase database = EmbeddedDatabase.start(directory.path());
        database.keepRunning(Terminal::note);
        System.setProperty(Settings.DATABASE_URL, database.url());
        System.setProperty(Settings.DATABASE_USER, database.user());
        System.setProperty(Settings.DATABASE_PASSWORD, database.password());
        System.setProperty("cellbus.db.directory", directory.path().toString());
        return database;
    }

    private static Optional<String> given(@Nullable String option, Settings settings, String name) {
        return Optional.ofNullable(option).or(() -> settings.get(name));
    }
}
