package io.cellbus.client;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Expired;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Verdict;
import io.cellbus.client.Lease.Ruling;
import io.cellbus.client.transport.Connection;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sends a consumer's verdicts, one call at a time, each with all that gathered during the last. It has a thread of
 * its own, because the application's hook and listener may block. An interrupt makes it give up.
 */
final class Settler implements Runnable {
    private final Connection connection;
    private final GetRequest subscription;
    private final ConsumerOptions options;
    private final Inbox inbox;
    private final Consumer<Throwable> onFailure;
    private boolean hookFailed;

    Settler(
            Connection connection,
            GetRequest subscription,
            ConsumerOptions options,
            Inbox inbox,
            Consumer<Throwable> onFailure) {
        this.connection = connection;
        this.subscription = subscription;
        this.options = options;
        this.inbox = inbox;
        this.onFailure = onFailure;
    }

    static SettleRequest request(GetRequest subscription, List<Ruling> rulings) {
        SettleRequest.Builder request = SettleRequest.newBuilder()
                .setWorkspace(subscription.getWorkspace())
                .setSubscription(subscription.getName());
        rulings.forEach(ruling -> request.addSettlements(ruling.settlement()));
        return request.build();
    }

    static RuntimeException unconfirmed() {
        return Reason.CLOSED
                .because("The consumer was closed before the cell confirmed its last acknowledgements;"
                        + " those messages may be delivered again.")
                .withStored(Stored.UNKNOWN);
    }

    @Override
    public void run() {
        try {
            for (List<Ruling> due = inbox.awaitVerdicts(); !due.isEmpty(); due = inbox.awaitVerdicts()) {
                List<Ruling> rulings = afterHook(due);
                SettleResponse response = settle(rulings);
                inbox.confirmed(rulings);
                tellListener(rulings, response.getExpiredList());
            }
        } catch (RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }

    /** Once the hook has failed, what the handlers did may be lost, so nothing more is acknowledged. */
    private List<Ruling> afterHook(List<Ruling> rulings) {
        if (!hookFailed && rulings.stream().anyMatch(Settler::isAck)) {
            try {
                options.beforeAck().flush();
            } catch (IOException | RuntimeException e) {
                hookFailed = true;
                onFailure.accept(e);
            }
        }
        return hookFailed ? rulings.stream().map(Settler::withoutAck).toList() : rulings;
    }

    private static boolean isAck(Ruling ruling) {
        return ruling.settlement().getVerdict() == Verdict.ACK;
    }

    private static Ruling withoutAck(Ruling ruling) {
        Settlement release =
                ruling.settlement().toBuilder().setVerdict(Verdict.RELEASE).build();
        return isAck(ruling) ? new Ruling(ruling.lease(), release) : ruling;
    }

    private SettleResponse settle(List<Ruling> rulings) {
        RetriedCall<SettleRequest, SettleResponse> call = new RetriedCall<>(
                connection, SubscriptionRpcs.SETTLE, request(subscription, rulings), ChronoUnit.FOREVER.getDuration());
        try {
            return Blocking.await(call.result());
        } finally {
            if (!call.result().isDone()) {
                call.abandon(unconfirmed());
            }
        }
    }

    private void tellListener(List<Ruling> rulings, List<Expired> expired) {
        List<List<OffsetRange>> inEffect = new ArrayList<>();
        rulings.forEach(ruling -> inEffect.add(ruling.settlement().getRangesList()));
        for (Expired late : expired) {
            int index = late.getSettlement();
            inEffect.set(index, rulings.get(index).lease().without(inEffect.get(index), late.getRangesList()));
        }
        for (int index = 0; index < rulings.size(); index++) {
            if (isAck(rulings.get(index))) {
                Lease lease = rulings.get(index).lease();
                inEffect.get(index)
                        .forEach(range -> options.ackListener()
                                .confirmed(lease.topic(), lease.partition(), range.getStart(), range.getEnd()));
            }
        }
    }
}
