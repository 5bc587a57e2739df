package io.cellbus.fluxdb.objects;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the object store that the cellbus.store.* settings name. A mistake in them is an IOException. */
public record StoreSettings(Function<String, Optional<String>> settings) {
    public static final String DIRECTORY = "cellbus.store.directory";

    private static final String S3 = "cellbus.store.s3.";
    private static final String COLD_DIRECTORY = "cellbus.store.cold.directory";
    private static final String COLD_S3 = "cellbus.store.cold.s3.";
    private static final String ENDPOINT = "endpoint";
    private static final String STORAGE_CLASS = COLD_S3 + "storage-class";

    /** S3 answers a read of these only hours after a request to restore the object. */
    private static final Set<String> ARCHIVE_CLASSES = Set.of("GLACIER", "DEEP_ARCHIVE");

    public boolean namesAStore() {
        return isSet(DIRECTORY) || namesS3(S3);
    }

    public ObjectStore open() throws IOException {
        ObjectStore main = openMain();
        try {
            ObjectStore cold = openCold();
            return cold == null ? main : new SplitStore(main, cold);
        } catch (IOException | RuntimeException e) {
            main.close();
            throw e;
        }
    }

    private ObjectStore openMain() throws IOException {
        if (isSet(DIRECTORY) == isSet(S3 + ENDPOINT)) {
            throw new IOException("Set either " + DIRECTORY + " or " + S3 + ENDPOINT + ".");
        }
        return isSet(DIRECTORY) ? new DirectoryStore(Path.of(required(DIRECTORY))) : new S3Store(bucket(S3, S3));
    }

    private @Nullable ObjectStore openCold() throws IOException {
        boolean onS3 = namesS3(COLD_S3);
        if (isSet(COLD_DIRECTORY)) {
            if (onS3) {
                throw new IOException("Set either " + COLD_DIRECTORY + " or " + COLD_S3 + "*, not both.");
            }
            return new DirectoryStore(Path.of(required(COLD_DIRECTORY)));
        }
        if (!onS3) {
            return null;
        }
        Optional<String> storageClass = settings.apply(STORAGE_CLASS);
        if (storageClass.filter(ARCHIVE_CLASSES::contains).isPresent()) {
            throw new IOException(STORAGE_CLASS + " is " + storageClass.get() + ", whose objects must be restored"
                    + " before each read. Use a class that is read at once, such as GLACIER_IR or STANDARD_IA.");
        }
        // One server's keys and bucket mean nothing to another.
        String defaults = isSet(COLD_S3 + ENDPOINT) ? COLD_S3 : S3;
        return new S3Store(bucket(COLD_S3, defaults), storageClass.orElse(null));
    }

    private S3Settings bucket(String prefix, String defaults) throws IOException {
        Function<String, String> nameOf =
                key -> isSet(prefix + key) || !isSet(defaults + key) ? prefix + key : defaults + key;
        return new S3Settings(
                required(nameOf.apply(ENDPOINT)),
                required(nameOf.apply("bucket")),
                required(nameOf.apply("access-key")),
                required(nameOf.apply("secret-key")),
                settings.apply(nameOf.apply("region")).orElse(null));
    }

    private boolean namesS3(String prefix) {
        return Stream.of(ENDPOINT, "bucket", "storage-class").anyMatch(key -> isSet(prefix + key));
    }

    private boolean isSet(String name) {
        return settings.apply(name).isPresent();
    }

    private String required(String name) throws IOException {
        return settings.apply(name).orElseThrow(() -> new IOException("Set " + name + "."));
    }
}
