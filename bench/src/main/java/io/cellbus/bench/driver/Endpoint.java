package io.cellbus.bench.driver;

/** A server on loopback. The token is empty for the peers, which run without authentication. */
public record Endpoint(int port, String token) {
    public static final String HOST = "127.0.0.1";

    public String address() {
        return HOST + ":" + port;
    }
}
