package io.cellbus.bench.server;

import io.cellbus.bench.driver.Endpoint;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Starts Cellbus as it ships, and the MinIO that it may store in. */
final class Cells {
    private static final String JAVA_OPTIONS = "CELLBUS_JAVA_OPTS";
    private static final String BUCKET = "cellbus";

    private Cells() {}

    static Endpoint start(Scratch scratch, Map<String, String> settings, String javaOptions) throws Exception {
        int port = Scratch.freePort();
        Path data = scratch.resolve("cell");
        var cell = new ProcessBuilder("./cellbus", "up", "--data", data.toString(), "--port", String.valueOf(port));
        Map<String, String> environment = cell.environment();
        // The caller's settings could point the cell at a real database or bucket.
        environment.keySet().removeIf(name -> name.startsWith("CELLBUS_") && !name.equals(JAVA_OPTIONS));
        environment.putAll(settings);
        environment.merge(JAVA_OPTIONS, javaOptions, (inherited, added) -> inherited + " " + added);
        Process process = scratch.serve(cell, () -> answersOk(port, "/q/health/ready"));
        return new Endpoint(
                port, Files.readString(data.resolve("admin.token")).strip(), process.pid(), data.toString());
    }

    /** Returns the settings that point a cell at it. */
    static Map<String, String> startMinio(Scratch scratch) throws Exception {
        Endpoint endpoint = new Endpoint(Scratch.freePort(), UUID.randomUUID().toString());
        Path data = scratch.resolve("minio");
        Files.createDirectories(data.resolve(BUCKET));
        ProcessBuilder minio = Program.MINIO.with("server", data.toString(), "--address", endpoint.address());
        minio.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
        minio.environment()
                .putAll(Map.of(
                        "HOME", scratch.resolve("").toString(),
                        "MINIO_ROOT_USER", "bench",
                        "MINIO_ROOT_PASSWORD", endpoint.token(),
                        "MINIO_UPDATE", "off",
                        "MINIO_BROWSER", "off",
                        "MINIO_CALLHOME_ENABLE", "off"));
        scratch.serve(minio, () -> answersOk(endpoint.port(), "/minio/health/cluster"));
        return Map.of(
                "CELLBUS_STORE_S3_ENDPOINT",
                "http://" + endpoint.address(),
                "CELLBUS_STORE_S3_BUCKET",
                BUCKET,
                "CELLBUS_STORE_S3_ACCESS_KEY",
                "bench",
                "CELLBUS_STORE_S3_SECRET_KEY",
                endpoint.token());
    }

    private static boolean answersOk(int port, String path) throws IOException {
        URI uri = URI.create("http://" + Endpoint.HOST + ":" + port + path);
        var connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(5_000);
        try {
            return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
        } finally {
            connection.disconnect();
        }
    }
}
