package io.cellbus.cell.resources;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.MessageSearchOptions;
import io.cellbus.cell.cli.StyleOption;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show where a message stands with each subscription.")
public final class StatusCommand extends ClientCommand {
    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Mixin
    MessageSearchOptions message = new MessageSearchOptions();

    @Mixin
    StyleOption output = new StyleOption();

    @Override
    protected void run(Cellbus cell) throws IOException {
        MessageStatus status = cell.messages(topic)
                .status(message.fill(MessageStatusRequest.newBuilder()).build());
        if (output.isJson()) {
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
