package io.cellbus.bench.driver;

/** A server on loopback. Only a cell has a process id and a data directory, and the peers have no token. */
public record Endpoint(int port, String token, long pid, String directory) {
    public static final String HOST = "127.0.0.1";

    public Endpoint(int port, String token) {
        this(port, token, 0, "");
    }

    public String address() {
        return HOST + ":" + port;
    }
}
