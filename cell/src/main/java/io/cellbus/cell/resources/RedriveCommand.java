package io.cellbus.cell.resources;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.MessageOptions;
import io.cellbus.cell.cli.Requests;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "redrive", description = "Hand dead letters back to the subscription that failed them.")
public final class RedriveCommand extends ClientCommand {
    @Parameters(paramLabel = "SUBSCRIPTION")
    String subscription;

    @Option(names = "--all", description = "Needed if no condition is given.")
    boolean all;

    @Mixin
    MessageOptions message = new MessageOptions();

    @Option(names = "--topic", paramLabel = "TOPIC", description = "Those of one topic, if it is over a pattern.")
    @Nullable
    String topic;

    @Option(names = "--key", paramLabel = "KEY", description = "Those with this key.")
    @Nullable
    String key;

    @Option(names = "--subject", paramLabel = "SUBJECT", description = "Those with this subject.")
    @Nullable
    String subject;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "Those with this header. It may be repeated.")
    Map<String, String> headers = new HashMap<>();

    @Option(names = "--error", paramLabel = "TEXT", description = "Those whose last error contains this.")
    @Nullable
    String error;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Those that died at or after a time such as 2030-01-31T09:00:00Z.")
    @Nullable
    Instant since;

    @Option(names = "--before", paramLabel = "TIME", description = "Those that died before it.")
    @Nullable
    Instant before;

    @Option(names = "--dry-run", description = "Only count them.")
    boolean dryRun;

    @Override
    protected void run(Cellbus cell) throws IOException {
        RedriveRequest.Builder request =
                message.fill(RedriveRequest.newBuilder()).putAllHeaders(headers);
        Requests.setIfGiven(request, "topic", topic);
        Requests.setIfGiven(request, "key", key);
        Requests.setIfGiven(request, "subject", subject);
        Requests.setIfGiven(request, "error_contains", error);
        Requests.setIfGiven(request, "dead_since", since);
        Requests.setIfGiven(request, "dead_before", before);
        if (!all && !dryRun && request.getAllFields().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("Give a condition, such as --id or --error, or else --all.");
        }
        long count = cell.redrive(
                request.setSubscription(subscription).setDryRun(dryRun).build());
        Terminal.print(Terminal.count(count, "dead letter") + (dryRun ? " would be redriven\n" : " redriven\n"));
    }
}
