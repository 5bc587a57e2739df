package io.cellbus.cell.resources;

import io.cellbus.api.grpc.MessageRpcs;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.CancelScheduledResponse;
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

@Command(name = "cancel", description = "Keep a scheduled message from every subscription.")
public final class CancelCommand extends ClientCommand {
    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Mixin
    MessageOptions message = new MessageOptions();

    @Option(names = "--published-before", paramLabel = "TIME", description = "Where the search for --id begins.")
    @Nullable
    Instant publishedBefore;

    @Override
    protected void run(Cellbus cell) throws IOException {
        CancelScheduledRequest.Builder request =
                message.fill(CancelScheduledRequest.newBuilder().setTopic(topic));
        Requests.setIfGiven(request, "published_before", publishedBefore);
        CancelScheduledResponse cancelled = cell.callAndWait(MessageRpcs.CANCEL_SCHEDULED, request.build());
        Terminal.print("partition " + cancelled.getPartition() + " offset " + cancelled.getOffset() + " cancelled\n");
    }
}
