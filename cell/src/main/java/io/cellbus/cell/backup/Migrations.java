package io.cellbus.cell.backup;

import io.cellbus.api.Reason;
import io.cellbus.cell.backup.Manifest.Migration;
import io.cellbus.cell.backup.Manifest.Schema;
import io.cellbus.cell.database.Login;
import io.quarkus.flyway.runtime.QuarkusFlywayResourceProvider;
import io.quarkus.flyway.runtime.QuarkusPathLocationScanner;
import io.quarkus.runtime.ImageMode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/**
 * Builds a schema as it was when a backup was taken. The service applies the later migrations when it starts. A
 * service named S keeps its migrations in db/S.
 */
record Migrations(Login login) {
    /** Changes nothing. */
    void requireKnown(Schema schema) throws IOException {
        List<Migration> known;
        try {
            known = Stream.of(flyway(schema.name(), "latest").info().all())
                    .filter(info -> info.getState().isResolved() && info.getVersion() != null)
                    .map(info -> new Migration(info.getVersion().getVersion(), info.getChecksum()))
                    .limit(schema.migrations().size())
                    .toList();
        } catch (FlywayException e) {
            throw new IOException("Cannot read the migrations of " + schema.name() + ": " + e.getMessage(), e);
        }
        for (Migration applied : schema.migrations()) {
            if (!known.contains(applied)) {
                throw Reason.INVALID_ARGUMENT.because(
                        "The backup's schema " + schema.name() + " has the migration " + applied.version()
                                + ", which this Cellbus lacks or has in another form. Use the version that wrote the backup, or a later one.");
            }
        }
    }

    void create(Schema schema) throws IOException {
        try {
            flyway(schema.name(), versionOf(schema)).migrate();
        } catch (FlywayException e) {
            throw new IOException("Cannot create the schema " + schema.name() + ": " + e.getMessage(), e);
        }
    }

    Flyway flyway(String schema, String version) {
        FluentConfiguration configuration = Flyway.configure()
                .dataSource(login.jdbcUrl(), login.user(), login.password())
                .schemas(schema)
                .placeholders(Map.of("schema", schema))
                .locations("db/platform", "db/" + schema)
                .target(version);
        if (ImageMode.current().isNativeImage()) {
            // There is no class path to scan, but Quarkus listed the files as it built the image.
            var listed = new QuarkusPathLocationScanner(configuration, List.of(configuration.getLocations()));
            configuration
                    .resourceProvider(new QuarkusFlywayResourceProvider(listed.scanForResources()))
                    .javaMigrationClassProvider(listed::scanForClasses);
        }
        return configuration.load();
    }

    private static String versionOf(Schema schema) {
        return schema.migrations().getLast().version();
    }
}
