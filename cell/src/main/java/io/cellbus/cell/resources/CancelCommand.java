package io.cellbus.cell.resources;

import io.cellbus.api.grpc.MessageRpcs;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.CancelScheduledResponse;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.MessageSearchOptions;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cancel", description = "Keep a scheduled message from every subscription.")
public final class CancelCommand extends ClientCommand {
    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Mixin
    MessageSearchOptions message = new MessageSearchOptions();

    @Override
    protected void run(Cellbus cell) throws IOException {
        CancelScheduledRequest.Builder request =
                message.fill(CancelScheduledRequest.newBuilder().setTopic(topic));
        CancelScheduledResponse cancelled = cell.callAndWait(MessageRpcs.CANCEL_SCHEDULED, request.build());
        Terminal.print("partition " + cancelled.getPartition() + " offset " + cancelled.getOffset() + " cancelled\n");
    }
}
