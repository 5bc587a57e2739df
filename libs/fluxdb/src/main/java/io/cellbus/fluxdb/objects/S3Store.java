package io.cellbus.fluxdb.objects;

import io.minio.GetObjectArgs;
import io.minio.Http;
import io.minio.ListObjectsV2Args;
import io.minio.MinioAsyncClient;
import io.minio.RemoveObjectArgs;
import io.minio.errors.ErrorResponseException;
import io.minio.errors.MinioException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import org.jspecify.annotations.Nullable;

/** Keeps objects in an S3 bucket, using no credentials but those it is given. Any thread may call it. */
public final class S3Store implements ObjectStore {
    private static final int MAX_CONNECTIONS = 64;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration SILENCE_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(2);

    /** Never kept. Reading it tells a usable bucket from a missing one and from bad keys. */
    private static final String PROBE = "cellbus-probe";

    private final S3Settings settings;
    private final @Nullable String storageClass;
    private final UploadingClient client;

    /** Fails unless the bucket exists and the keys may read it. */
    public S3Store(S3Settings settings) throws IOException {
        this(settings, null);
    }

    /** Also fails unless the server takes objects of this class, and serves them at once. */
    S3Store(S3Settings settings, @Nullable String storageClass) throws IOException {
        this.settings = settings;
        this.storageClass = storageClass;
        try {
            this.client = connect(settings);
            probe();
        } catch (IllegalArgumentException | MinioException e) {
            throw new IOException("Cannot use " + settings + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void put(String name, List<ByteBuffer> parts) throws IOException {
        try {
            client.upload(settings.bucket(), ObjectRules.checkName(name), storageClass, parts)
                    .join();
        } catch (CompletionException e) {
            throw failure("write " + name + " to", e);
        }
    }

    @Override
    public byte[] read(String name, long position, int length) throws IOException {
        ObjectRules.checkRange(name, position, length);
        try (InputStream body =
                get(ObjectRules.checkName(name), position, length).join()) {
            byte[] bytes = new byte[length];
            if (body.readNBytes(bytes, 0, length) < length) {
                throw ObjectRules.tooShort(name, position, length);
            }
            return bytes;
        } catch (CompletionException e) {
            throw errorCode(e).equals("InvalidRange") ? ObjectRules.tooShort(name, position, length) : unread(name, e);
        }
    }

    @Override
    public InputStream open(String name) throws IOException {
        try {
            return client.getObject(object(ObjectRules.checkName(name)).build()).join();
        } catch (CompletionException e) {
            throw unread(name, e);
        }
    }

    @Override
    public void delete(String name) throws IOException {
        var object = RemoveObjectArgs.builder().bucket(settings.bucket()).object(ObjectRules.checkName(name));
        try {
            client.removeObject(object.build()).join();
        } catch (CompletionException e) {
            // S3 reports success for a missing object, but some of its imitators do not.
            if (!errorCode(e).equals("NoSuchKey")) {
                throw failure("delete " + name + " from", e);
            }
        }
    }

    @Override
    public boolean isEmpty() throws IOException {
        var first = ListObjectsV2Args.builder().bucket(settings.bucket()).maxKeys(1);
        try {
            return client.listObjectsV2(first.build())
                    .join()
                    .result()
                    .contents()
                    .isEmpty();
        } catch (CompletionException e) {
            throw failure("list", e);
        }
    }

    @Override
    public int worthwhileBytes() {
        return 1024 * 1024;
    }

    @Override
    public void close() {
        client.close();
    }

    @Override
    public String toString() {
        return settings.toString();
    }

    private static UploadingClient connect(S3Settings settings) throws MinioException {
        var dispatcher = new Dispatcher();
        dispatcher.setMaxRequests(MAX_CONNECTIONS);
        dispatcher.setMaxRequestsPerHost(MAX_CONNECTIONS);
        OkHttpClient http = new OkHttpClient.Builder()
                .dispatcher(dispatcher)
                .connectionPool(new ConnectionPool(MAX_CONNECTIONS, 1, TimeUnit.MINUTES))
                .protocols(List.of(Protocol.HTTP_1_1))
                .connectTimeout(CONNECT_TIMEOUT)
                .readTimeout(SILENCE_TIMEOUT)
                .writeTimeout(SILENCE_TIMEOUT)
                .callTimeout(CALL_TIMEOUT)
                .addInterceptor(new Http.StatusRetryInterceptor())
                .build();
        if (!settings.endpoint().startsWith("http://")) {
            // Trusts SSL_CERT_FILE and SSL_CERT_DIR too, which can take a second to read.
            http = Http.enableExternalCertificatesFromEnv(http);
        }
        return new UploadingClient(MinioAsyncClient.builder()
                .endpoint(settings.endpoint())
                .region(settings.region())
                .credentials(settings.accessKey(), settings.secretKey())
                .httpClient(http, true)
                .build());
    }

    private void probe() throws IOException {
        try {
            if (storageClass == null) {
                readProbe();
            } else {
                put(PROBE, List.of(ByteBuffer.allocate(1)));
                try {
                    readProbe();
                } finally {
                    delete(PROBE);
                }
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    private void readProbe() throws IOException {
        try {
            get(PROBE, 0, 1).join().close();
        } catch (CompletionException e) {
            if (!errorCode(e).equals("NoSuchKey")) {
                throw failure("use", e);
            }
        }
    }

    private CompletableFuture<? extends InputStream> get(String name, long position, long length) {
        return client.getObject(object(name).offset(position).length(length).build());
    }

    private GetObjectArgs.Builder object(String name) {
        return GetObjectArgs.builder().bucket(settings.bucket()).object(name);
    }

    private IOException unread(String name, CompletionException e) {
        return errorCode(e).equals("NoSuchKey")
                ? new NoSuchFileException(name, null, "not in " + settings)
                : failure("read " + name + " from", e);
    }

    private IOException failure(String action, CompletionException e) {
        String cause = switch (errorCode(e)) {
            case "NoSuchBucket" -> "the bucket does not exist; create it";
            case "InvalidAccessKeyId" -> "the server does not know the access key; check it";
            case "SignatureDoesNotMatch" -> "the secret key is wrong; check it";
            case "AccessDenied" -> "access is denied; let the keys list the bucket and get, put and delete objects";
            case "InvalidStorageClass" -> "the server has no storage class " + storageClass + "; name one that it has";
            case "InvalidObjectState" -> "the object is archived; restore it, and use no archive class or tier here";
            default ->
                e.getCause() instanceof ErrorResponseException refusal
                        ? refusal.errorResponse().code() + ": " + refusal.getMessage()
                        : String.valueOf(e.getCause());
        };
        return new IOException("Cannot " + action + " " + settings + ": " + cause, e.getCause());
    }

    /** The S3 error code, or the empty string if the server sent none. */
    private static String errorCode(CompletionException e) {
        return e.getCause() instanceof ErrorResponseException refusal
                ? refusal.errorResponse().code()
                : "";
    }
}
