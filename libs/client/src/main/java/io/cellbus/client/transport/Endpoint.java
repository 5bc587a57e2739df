package io.cellbus.client.transport;

import com.google.common.net.InetAddresses;
import io.cellbus.api.Reason;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a cell is, and how to be let in.
 *
 * @param token asked on the event loop for every call, so it must not block
 * @param trustedCertificates a PEM file that takes the place of the JDK's trust store
 * @param headers sent with every call
 */
public record Endpoint(
        URI url, Supplier<String> token, @Nullable Path trustedCertificates, Map<String, String> headers) {

    public Endpoint {
        boolean clear = "http".equals(url.getScheme());
        if (url.getHost() == null || !(clear || "https".equals(url.getScheme()))) {
            throw Reason.INVALID_ARGUMENT.because(
                    "'" + url + "' is not a cell's URL; write it like http://127.0.0.1:7070 or https://HOST:PORT.");
        }
        if (clear && !isLoopback(url.getHost())) {
            throw Reason.INVALID_ARGUMENT.because(
                    url + " would send the token in clear text; use https:// for any host but loopback.");
        }
        headers = Map.copyOf(headers);
    }

    private static boolean isLoopback(String host) {
        return InetAddresses.isUriInetAddress(host)
                ? InetAddresses.forUriString(host).isLoopbackAddress()
                : host.equalsIgnoreCase("localhost");
    }

    boolean secure() {
        return url.getScheme().equals("https");
    }

    int port() {
        if (url.getPort() >= 0) {
            return url.getPort();
        }
        return secure() ? 443 : 80;
    }
}
