package io.cellbus.fluxdb.objects;

import io.minio.MakeBucketArgs;
import io.minio.MinioClient;
import io.minio.errors.MinioException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** The {@code minio} on PATH, serving one empty bucket on loopback. */
final class MinioServer implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);

    final S3Settings settings;
    private final Process process;

    MinioServer(Path directory) throws Exception {
        String address = "127.0.0.1:" + freePort();
        settings = new S3Settings("http://" + address, "messages", "test-access", "test-secret", null);
        Path log = directory.resolve("minio.log");
        var command = new ProcessBuilder("minio", "server", "data", "--address", address, "--certs-dir", "certs")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment()
                .putAll(Map.of(
                        "MINIO_ROOT_USER", settings.accessKey(),
                        "MINIO_ROOT_PASSWORD", settings.secretKey(),
                        "MINIO_UPDATE", "off",
                        "MINIO_BROWSER", "off",
                        "MINIO_CALLHOME_ENABLE", "off"));
        process = command.start();
        try {
            createBucketOnceUp();
        } catch (Exception e) {
            close();
            throw new IOException("MinIO did not start:\n" + Files.readString(log), e);
        }
    }

    MinioClient client() {
        return MinioClient.builder()
                .endpoint(settings.endpoint())
                .credentials(settings.accessKey(), settings.secretKey())
                .build();
    }

    private void createBucketOnceUp() throws Exception {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        try (var client = client()) {
            while (true) {
                try {
                    client.makeBucket(
                            MakeBucketArgs.builder().bucket(settings.bucket()).build());
                    return;
                } catch (MinioException | IllegalStateException e) {
                    if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                        throw e;
                    }
                    Thread.sleep(100);
                }
            }
        }
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
