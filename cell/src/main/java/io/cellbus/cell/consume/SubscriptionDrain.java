package io.cellbus.cell.consume;

import static io.cellbus.cell.cli.Terminal.count;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.util.Durations;
import io.cellbus.api.CellbusException;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.ConsumerOptions;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Prints a subscription's messages, and acknowledges them once they are written. */
final class SubscriptionDrain {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration QUIET_WAIT = Duration.ofSeconds(3);
    private static final Duration STOP_TIME = Duration.ofSeconds(5);

    private final Cellbus cell;
    private final Subscription subscription;
    private final Printer printer;
    private final boolean toFile = Files.isRegularFile(Path.of("/dev/stdout"));
    private final CountDownLatch ended = new CountDownLatch(1);

    SubscriptionDrain(Cellbus cell, Subscription subscription, Printer printer) {
        this.cell = cell;
        this.subscription = subscription;
        this.printer = printer;
    }

    void run(long max, boolean follow) throws IOException {
        ConsumerOptions options = ConsumerOptions.defaults()
                .withStopAfter(max)
                .withCloseTimeout(Duration.ofMinutes(2))
                .withBeforeAck(this::secure);
        try (Consumer consumer = cell.consume(subscription.getName(), options, printer::print)) {
            var _ = consumer.done().whenComplete((_, _) -> ended.countDown());
            // On Ctrl-C, what was printed is still acknowledged, and the rest is handed back at once.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                consumer.stop();
                var _ = Uninterruptibles.awaitUninterruptibly(ended, STOP_TIME);
            }));
            if (!follow) {
                awaitCaughtUp();
                consumer.stop();
            }
            consumer.done().join();
        }
    }

    /** The acknowledgement is durable, so a file must be too. */
    private void secure() throws IOException {
        printer.flush();
        if (toFile) {
            FileDescriptor.out.sync();
        }
    }

    /**
     * Waits until all that was published before the start is acknowledged. A killed consumer's messages come back
     * after the ack timeout, so it waits that long for any that it cannot get, and then leaves them.
     */
    private void awaitCaughtUp() throws IOException {
        Duration patience = QUIET_WAIT.plusMillis(
                Durations.toMillis(subscription.getAckTimeout()) + Durations.toMillis(subscription.getMinBackoff()));
        Duration idle = Duration.ZERO;
        SubscriptionStatus status = subscription.getStatus();
        long seen = status.getSkipped();
        while (!coversBacklog(subscription.getStatus(), status)
                && !Uninterruptibles.awaitUninterruptibly(ended, POLL)) {
            // This waits while standard output is blocked, which must not count as idle.
            printer.flush();
            long printed = printer.printed();
            long passed = printed + status.getSkipped();
            idle = passed == seen ? idle.plus(POLL) : Duration.ZERO;
            seen = passed;
            boolean givingUp = idle.compareTo(patience) > 0;
            if (!idle.isZero() || printed >= subscription.getStatus().getLag()) {
                status = refresh(status, givingUp);
            }
            if (idle.equals(QUIET_WAIT) || givingUp) {
                Terminal.note((givingUp ? "Leaving " : "Waiting for ") + count(status.getLag(), "message")
                        + " held by another consumer or waiting for a retry.");
            }
            if (givingUp) {
                return;
            }
        }
    }

    private SubscriptionStatus refresh(SubscriptionStatus last, boolean lastTry) {
        try {
            return cell.getSubscription(subscription.getName()).getStatus();
        } catch (CellbusException e) {
            if (lastTry || !e.reason().retryable()) {
                throw e;
            }
            return last;
        }
    }

    /** Lag beyond what lies above a floor is from messages that have come due or were redriven. */
    private static boolean coversBacklog(SubscriptionStatus first, SubscriptionStatus now) {
        if (now.getLag() == 0) {
            return true;
        }
        // A pattern's topic that has been deleted has no lag. One made again may have fewer partitions.
        return first.getTopicsMap().entrySet().stream()
                        .allMatch(topic -> coversBacklog(
                                topic.getValue(),
                                now.getTopicsOrDefault(topic.getKey(), SubscriptionStatus.getDefaultInstance())))
                && Streams.zip(
                                first.getPartitionsList().stream(),
                                now.getPartitionsList().stream(),
                                (start, cursor) -> cursor.getFloor() >= start.getEndOffset()
                                        && cursor.getLag() <= cursor.getEndOffset() - cursor.getFloor())
                        .allMatch(covered -> covered);
    }
}
