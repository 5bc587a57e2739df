package io.cellbus.cell.cli;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Names one message of a topic, which the cell may have to search for. */
public final class MessageSearchOptions {
    @Mixin
    MessageOptions message = new MessageOptions();

    @Option(names = "--published-before", paramLabel = "TIME", description = "Where the search for --id begins.")
    @Nullable
    Instant publishedBefore;

    /** For a request that has fields of the options' names. */
    public <B extends com.google.protobuf.Message.Builder> B fill(B request) {
        Requests.setIfGiven(request, "published_before", publishedBefore);
        return message.fill(request);
    }
}
