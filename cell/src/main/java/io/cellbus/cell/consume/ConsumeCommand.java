package io.cellbus.cell.consume;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Lookup;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "consume", description = "Print the messages of a subscription or a topic.")
public final class ConsumeCommand extends ClientCommand {
    @Parameters(
            paramLabel = "NAME",
            description = "A subscription, or else a topic, which is read from its start and moves no cursor.")
    String name;

    @Option(
            names = "--subscription",
            paramLabel = "S",
            description =
                    "Read the topic or pattern NAME through this subscription, which is created if it is missing.")
    @Nullable
    String subscription;

    @Option(names = "--follow", description = "Wait for new messages instead of stopping when caught up.")
    boolean follow;

    @Option(names = "--max", paramLabel = "N", description = "Stop after this many messages.")
    long max = Long.MAX_VALUE;

    @Mixin
    OutputOption output = new OutputOption();

    @Override
    protected void run(Cellbus cell) throws IOException {
        if (max < 1) {
            throw Reason.INVALID_ARGUMENT.because("--max must be 1 or more.");
        }
        Printer printer = output.printer();
        Optional<Subscription> source = subscription == null
                ? Lookup.ifFound(() -> cell.getSubscription(name))
                : Optional.of(subscribe(cell, subscription));
        if (source.isPresent()) {
            new SubscriptionDrain(cell, source.get(), printer).run(max, follow);
            return;
        }
        Topic topic = Lookup.ifFound(() -> cell.getTopic(name))
                .orElseThrow(() -> Reason.NOT_FOUND.because(
                        "The workspace " + cell.workspace() + " has no subscription or topic named " + name + "."));
        new TopicReplay(cell, topic, printer, max).run(follow);
    }

    private Subscription subscribe(Cellbus cell, String wanted) {
        Subscription found = Lookup.ifFound(() -> cell.getSubscription(wanted)).orElseGet(() -> {
            // Only this order keeps a file's lines in sequence when some are handed back.
            cell.putSubscription(Subscription.newBuilder()
                    .setName(wanted)
                    .setTopic(name)
                    .setOrder(Order.PARTITION)
                    .build());
            Terminal.note("Created subscription " + wanted + ".");
            return cell.getSubscription(wanted);
        });
        if (!found.getTopic().equals(name)) {
            throw Reason.INVALID_ARGUMENT.because("The subscription " + wanted + " reads the topic " + found.getTopic()
                    + ", not " + name + ". Choose another name.");
        }
        return found;
    }
}
