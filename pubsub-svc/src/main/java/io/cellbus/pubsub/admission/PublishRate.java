package io.cellbus.pubsub.admission;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.Quota;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.concurrent.TimeUnit;

/**
 * A workspace's publish rate. Each publish adds to a debt that drains at the quota's rate, and is let in while less
 * than a second's worth is owed, so a batch of any size gets its turn. The replicas keep the debt in one row, and settle
 * with it only while the workspace publishes. For the session's context only.
 */
final class PublishRate {
    private static final long SETTLE_MILLIS = 100;
    private static final double STALE_SECONDS = 0.3;

    /** In messages, or in bytes. */
    private static final class Debt {
        long perSecond;
        double settled;
        long unsettled;

        double owedSeconds(double sinceSettling) {
            return perSecond == 0 ? 0 : (Math.max(0, settled - sinceSettling * perSecond) + unsettled) / perSecond;
        }
    }

    private final Session session;
    private final long workspace;
    private final Debt messages = new Debt();
    private final Debt bytes = new Debt();
    private Future<Void> settling = Future.succeededFuture();
    private long settledAtNanos = System.nanoTime() - TimeUnit.SECONDS.toNanos(1);
    private boolean settlingSoon;

    PublishRate(Session session, long workspace) {
        this.session = session;
        this.workspace = workspace;
    }

    /** Completes when what the other replicas have spent is known well enough. */
    Future<Void> refreshFor(Quota quota) {
        messages.perSecond = quota.getMessagesPerSecond();
        bytes.perSecond = quota.getBytesPerSecond();
        return isLimited() && sinceSettling() > STALE_SECONDS ? settle() : Future.succeededFuture();
    }

    void spend(Load load, Leeway leeway) {
        settleSoon();
        requireCredit(messages, "messages", leeway);
        requireCredit(bytes, "bytes", leeway);
        add(load, 1);
    }

    void refund(Load load) {
        settleSoon();
        add(load, -1);
    }

    private void requireCredit(Debt debt, String unit, Leeway leeway) {
        double waitSeconds = debt.owedSeconds(sinceSettling()) - leeway.seconds;
        if (waitSeconds >= 0) {
            throw Reason.RATE_LIMITED.because("The workspace is over its quota of " + debt.perSecond + " " + unit
                    + " a second. Try again in " + (long) (waitSeconds * 1000 + 1) + " ms.");
        }
    }

    private void add(Load load, int sign) {
        if (isLimited()) {
            messages.unsettled += sign * load.messages();
            bytes.unsettled += sign * load.bytes();
        }
    }

    private boolean isLimited() {
        return messages.perSecond > 0 || bytes.perSecond > 0;
    }

    private double sinceSettling() {
        return (System.nanoTime() - settledAtNanos) / 1e9;
    }

    private void settleSoon() {
        if (isLimited() && !settlingSoon) {
            settlingSoon = true;
            session.context()
                    .owner()
                    .timer(SETTLE_MILLIS)
                    .transform(due -> settling)
                    .onComplete(idle -> {
                        settlingSoon = false;
                        settle();
                    });
        }
    }

    private Future<Void> settle() {
        if (settling.isComplete()) {
            long spentMessages = messages.unsettled;
            long spentBytes = bytes.unsettled;
            settling = session.query(
                            "SELECT * FROM pubsub.settle_rate($1, $2, $3, $4, $5)",
                            Tuple.of(workspace, spentMessages, messages.perSecond, spentBytes, bytes.perSecond))
                    .map(rows -> {
                        for (Row owed : rows) {
                            messages.settled = owed.getDouble(0);
                            bytes.settled = owed.getDouble(1);
                        }
                        messages.unsettled -= spentMessages;
                        bytes.unsettled -= spentBytes;
                        settledAtNanos = System.nanoTime();
                        return null;
                    });
        }
        return settling;
    }
}
