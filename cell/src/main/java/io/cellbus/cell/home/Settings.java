package io.cellbus.cell.home;

import io.cellbus.fluxdb.objects.StoreSettings;
import io.cellbus.platform.secret.Keyring;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;

/** The cellbus.* settings that the user gave. What they do not name is in the data directory. */
public record Settings(Config config) {
    public static final String DATABASE_URL = "cellbus.db.url";
    public static final String DATABASE_USER = "cellbus.db.user";
    public static final String DATABASE_PASSWORD = "cellbus.db.password";
    public static final String ADMIN_TOKEN = "cellbus.auth.admin-token";

    /** From the sources that the services read. */
    public static Settings load() {
        return new Settings(new SmallRyeConfigBuilder()
                .addSystemSources()
                .addPropertiesSources()
                .addDefaultInterceptors()
                .build());
    }

    public Optional<String> get(String name) {
        return config.getOptionalValue(name, String.class);
    }

    public boolean namesDatabase() {
        return get(DATABASE_URL).isPresent();
    }

    public boolean namesStore() {
        return new StoreSettings(this::get).namesAStore();
    }

    public boolean namesKeys() {
        return get(Keyring.KEYS).isPresent() || get(Keyring.KEY_FILE).isPresent();
    }

    public boolean namesAdminToken() {
        return get(ADMIN_TOKEN).isPresent();
    }
}
