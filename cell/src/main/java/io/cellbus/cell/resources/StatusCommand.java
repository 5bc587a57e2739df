package io.cellbus.cell.resources;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.MessageOptions;
import io.cellbus.cell.cli.Requests;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show where a message stands with each subscription.")
public final class StatusCommand extends ClientCommand {
    enum Style {
        TABLE,
        JSON
    }

    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Mixin
    MessageOptions message = new MessageOptions();

    @Option(names = "--published-before", paramLabel = "TIME", description = "Where the search for --id begins.")
    @Nullable
    Instant publishedBefore;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "table|json",
            description = "A table by default.")
    Style output = Style.TABLE;

    @Override
    protected void run(Cellbus cell) throws IOException {
        MessageStatusRequest.Builder request = message.fill(MessageStatusRequest.newBuilder());
        Requests.setIfGiven(request, "published_before", publishedBefore);
        MessageStatus status = cell.messages(topic).status(request.build());
        if (output == Style.JSON) {
            Terminal.print(Rendering.json(status));
            return;
        }
        Terminal.note("Partition " + status.getPartition() + ", offset " + status.getOffset()
                + (status.getRemoved()
                        ? ", removed."
                        : ", published " + Timestamps.toString(status.getPublishTime()) + "."));
        Terminal.print(
                Rendering.table("subscription state attempts retryTime deadLetter", status.getSubscriptionsList()));
    }
}
