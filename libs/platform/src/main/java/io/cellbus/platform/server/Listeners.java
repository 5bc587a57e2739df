package io.cellbus.platform.server;

import com.google.common.net.HostAndPort;
import io.cellbus.api.Limits;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Set;
import org.eclipse.microprofile.config.Config;

/** The ports: clear text on loopback only and, if asked for, TLS on any address. Both serve the same routes. */
@Singleton
final class Listeners implements HttpServerOptionsCustomizer {
    private static final int MAX_STREAMS = 10_000;
    private static final int WINDOW_BYTES = 8 * Limits.MIB;
    private static final int FRAME_BYTES = 256 * Limits.KIB;
    private static final int CHUNK_BYTES = 64 * Limits.KIB;
    private static final int HEADER_BYTES = 32 * Limits.KIB;

    private final Config config;

    Listeners(Config config) {
        this.config = config;
    }

    @Override
    public void customizeHttpServer(HttpServerOptions options) {
        options.setInitialSettings(new Http2Settings()
                        .setMaxConcurrentStreams(MAX_STREAMS)
                        .setInitialWindowSize(WINDOW_BYTES)
                        .setMaxFrameSize(FRAME_BYTES)
                        .setMaxHeaderListSize(HEADER_BYTES))
                .setHttp2ConnectionWindowSize(2 * WINDOW_BYTES)
                .setMaxHeaderSize(HEADER_BYTES)
                .setMaxChunkSize(CHUNK_BYTES)
                .setHandle100ContinueAutomatically(true)
                .setTcpKeepAlive(true);
    }

    void refuseClearTextOffLoopback(@Observes @Priority(0) StartupEvent event) throws UnknownHostException {
        String host = config.getValue("quarkus.http.host", String.class);
        if (!InetAddress.getByName(host).isLoopbackAddress()) {
            throw new ConfigurationException("Clear text is served on loopback only, not on " + host
                    + ". For remote clients set cellbus.listen, which uses TLS.");
        }
    }

    void listenWithTls(@Observes StartupEvent event, Vertx vertx) {
        config.getOptionalValue("cellbus.listen", String.class).ifPresent(address -> listen(address, vertx));
    }

    private void listen(String address, Vertx vertx) {
        HttpServerOptions options = new HttpServerOptions()
                .setSsl(true)
                .setUseAlpn(true)
                .setEnabledSecureTransportProtocols(Set.of("TLSv1.2", "TLSv1.3"))
                .setKeyCertOptions(new PemKeyCertOptions()
                        .setCertPath(config.getValue("cellbus.tls.certificate", String.class))
                        .setKeyPath(config.getValue("cellbus.tls.key", String.class)));
        customizeHttpServer(options);
        try {
            HostAndPort listen = HostAndPort.fromString(address);
            Futures.await(vertx.createHttpServer(options)
                    .requestHandler(
                            request -> VertxHttpRecorder.getRootHandler().handle(request))
                    .listen(listen.getPort(), listen.getHost()));
        } catch (RuntimeException e) {
            throw new ConfigurationException("Cannot serve TLS on " + address + ": " + Failures.rootMessage(e));
        }
    }
}
