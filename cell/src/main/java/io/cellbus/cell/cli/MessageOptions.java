package io.cellbus.cell.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Names one message of a topic. */
public final class MessageOptions {
    @Option(names = "--id", paramLabel = "ID", description = "The message's id.")
    @Nullable
    String id;

    @Option(names = "--offset", paramLabel = "N", description = "The message's offset.")
    @Nullable
    Long offset;

    @Option(names = "--partition", paramLabel = "N", description = "Needed with --offset if the topic has several.")
    @Nullable
    Integer partition;

    /** For a request that has fields of the options' names. */
    public <B extends com.google.protobuf.Message.Builder> B fill(B request) {
        Requests.setIfGiven(request, "id", id);
        Requests.setIfGiven(request, "offset", offset);
        Requests.setIfGiven(request, "partition", partition);
        return request;
    }
}
