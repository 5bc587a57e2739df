package io.cellbus.flink.topic;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a topic is. It travels in the job's graph, so it holds the place of the token and never the token. */
public record TopicAddress(
        String url,
        String workspace,
        String topic,
        @Nullable String tokenFile,
        @Nullable String trustFile) implements Serializable {
    public static final String TOKEN_VARIABLE = "CELLBUS_TOKEN";

    public Cellbus connect() {
        return Cellbus.builder()
                .url(url)
                .workspace(workspace)
                .token(token())
                .trust(trustFile == null ? null : Path.of(trustFile))
                .build();
    }

    /** Waits through an outage. */
    public CompletableFuture<Topic> describe(Cellbus cellbus) {
        return cellbus.callWithRetries(
                TopicRpcs.GET_TOPIC, GetRequest.newBuilder().setName(topic).build());
    }

    String token() {
        if (tokenFile == null) {
            String token = System.getenv(TOKEN_VARIABLE);
            if (token == null) {
                throw Reason.UNAUTHENTICATED.because("Give the table a 'token-file', or set " + TOKEN_VARIABLE
                        + " for the job manager and every task manager.");
            }
            return token;
        }
        try {
            return Files.readString(Path.of(tokenFile)).replace("\uFEFF", "").strip();
        } catch (IOException e) {
            // Neither the path nor the cause, in case the token itself was given as the path.
            throw Reason.UNAUTHENTICATED.because("Cannot read the 'token-file' of the topic " + topic
                    + " as UTF-8 text (" + e.getClass().getSimpleName() + "). Every Flink machine needs it.");
        }
    }
}
