package io.cellbus.cell.resources;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.HistoryRpcs;
import io.cellbus.api.v1.EraseRequest;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Requests;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "erase", description = "Remove messages from every tier, whoever still needs them.")
public final class EraseCommand extends ClientCommand {
    @Parameters(paramLabel = "TOPIC")
    String topic;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Every message with this key so far, and its dead letters.")
    @Nullable
    String key;

    @Option(
            names = "--before-offset",
            paramLabel = "N",
            description = "Every message of a partition before this offset.")
    @Nullable
    Long beforeOffset;

    @Option(names = "--partition", paramLabel = "N", description = "With --before-offset, if the topic has several.")
    @Nullable
    Integer partition;

    @Override
    protected void run(Cellbus cell) throws IOException {
        if ((key == null) == (beforeOffset == null)) {
            throw Reason.INVALID_ARGUMENT.because("Give either --key or --before-offset.");
        }
        EraseRequest.Builder request = EraseRequest.newBuilder().setTopic(topic);
        Requests.setIfGiven(request, "key", key);
        Requests.setIfGiven(request, "before_offset", beforeOffset);
        Requests.setIfGiven(request, "partition", partition);
        String name = cell.callAndWait(HistoryRpcs.ERASE, request.build()).getName();
        Terminal.print("erasure " + name + " started\n");
        Terminal.note("`" + Terminal.command() + " get erasure " + name + "` shows when it is done.");
    }
}
