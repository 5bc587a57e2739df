package io.cellbus.cell.server;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.cellbus.api.Reason;
import io.smallrye.common.net.HostName;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Where a listener binds. */
record ListenAddress(String host, int port) {
    static final String LOOPBACK = "127.0.0.1";

    private static final int DEFAULT_TLS_PORT = 7443;
    private static final Pattern HOST = Pattern.compile("[a-z0-9._:-]*");

    /** Reads the value of --listen. */
    static ListenAddress parse(String text) {
        String address = text.toLowerCase(Locale.ROOT);
        if (address.startsWith("http://")) {
            throw Reason.INVALID_ARGUMENT.because("--listen " + text + " asks for clear text, but remote clients are"
                    + " served over TLS only. Leave out http://, or use --port for the clear port on loopback.");
        }
        try {
            HostAndPort parsed = HostAndPort.fromString(address.replaceAll("^https://|/$", ""));
            if (!HOST.matcher(parsed.getHost()).matches() || address.matches("[0-9]*")) {
                throw new IllegalArgumentException(text);
            }
            return new ListenAddress(
                    parsed.getHost().isEmpty() ? "0.0.0.0" : parsed.getHost(),
                    parsed.getPortOrDefault(DEFAULT_TLS_PORT));
        } catch (IllegalArgumentException e) {
            throw Reason.INVALID_ARGUMENT.because(
                    "--listen takes HOST or HOST:PORT, such as 0.0.0.0:7443, and not \"" + text + "\".", e);
        }
    }

    /** Fails early, with the option to change, if it cannot be bound. Port 0 becomes a free one. */
    ListenAddress requireFree(String option) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getByName(host), port));
            return new ListenAddress(host, socket.getLocalPort());
        } catch (BindException | UnknownHostException | IllegalArgumentException e) {
            throw new IOException(
                    "Cannot listen on " + host + " port " + port + " (" + e.getMessage() + "). Choose another with "
                            + option + ".",
                    e);
        }
    }

    /** The names and addresses by which clients reach it, the likeliest first. */
    List<String> names() throws IOException {
        List<String> names = new ArrayList<>();
        if (InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isAnyLocalAddress()) {
            // IPv6 addresses are left out: they rotate, and each change would replace the certificate.
            NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
                    .forEach(address -> names.add(address.getHostAddress()));
            names.add(HostName.getQualifiedHostName());
            names.add(HostName.getHostName());
        } else {
            names.add(host);
        }
        names.addAll(List.of("localhost", LOOPBACK));
        return names.stream().distinct().toList();
    }

    @Override
    public String toString() {
        return HostAndPort.fromParts(host, port).toString();
    }
}
