package io.cellbus.pubsub.delivery;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Leases;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Fills one pull from the branches that were stirred, in their order. One that gives something goes to the back of
 * the queue, so a busy topic starves no other. Each takes only what the pull still has room for, and all that is
 * taken is in the answer. For the session's context only.
 */
final class Round {
    /** How long what is already taken waits for more. */
    private static final long PATIENCE_MILLIS = 500;

    private static final long RETRY_MILLIS = 500;

    private record Taken(Dispatcher dispatcher, Selection part) {}

    private final Dispatchers.Shared shared;
    private final Branches branches;
    private final SequencedSet<Branch> stirred;
    private final Selection selection;
    private final Deliveries.Builder answer = Deliveries.newBuilder();
    private final List<Taken> taken = new ArrayList<>();
    private final long branchesAllowed;
    private final long deadlineMillis;
    private int looksLeft;
    private @Nullable Throwable failure;

    Round(Dispatchers.Shared shared, Branches branches, SequencedSet<Branch> stirred, Selection selection) {
        this.shared = shared;
        this.branches = branches;
        this.stirred = stirred;
        this.selection = selection;
        this.looksLeft = stirred.size();
        this.branchesAllowed = selection.shareOf(looksLeft);
        this.deadlineMillis = shared.clock().millis() + PATIENCE_MILLIS;
    }

    /** Fails only if a topic could not be read and the others gave nothing. */
    Future<Deliveries> run() {
        return Futures.repeatWhile(this::wantsMore, this::lookAtNext).compose(done -> {
            taken.forEach(each -> each.dispatcher().startLease(each.part()));
            if (!shared.session().isLive()) {
                return Leases.notOwner();
            }
            if (failure != null && taken.isEmpty() && answer.getLost() == 0) {
                return Future.failedFuture(failure);
            }
            Subscription spec = branches.pattern().spec();
            return Future.succeededFuture(answer.setOrder(spec.getOrder())
                    .setAckTimeout(spec.getAckTimeout())
                    .setBytes(selection.allowance.bytesTaken())
                    .build());
        });
    }

    private boolean wantsMore() {
        return looksLeft > 0
                && !stirred.isEmpty()
                && taken.size() < branchesAllowed
                && selection.allowance.hasRoom()
                && !selection.unfinished
                && (taken.isEmpty() || shared.clock().millis() < deadlineMillis);
    }

    private Future<?> lookAtNext() {
        looksLeft--;
        Branch branch = stirred.removeFirst();
        if (!branches.has(branch)) {
            return Future.succeededFuture();
        }
        // A message that must come alone has to wait if another branch has given any.
        boolean holding = selection.prefetch == Selection.Prefetch.IDLE && !taken.isEmpty();
        Selection part = selection.rest(holding ? Selection.Prefetch.HOLDING : selection.prefetch);
        return branches.dispatcherOf(branch)
                .compose(dispatcher -> dispatcher.fill(part).map(given -> {
                    add(branch, new Taken(dispatcher, part), given);
                    return given;
                }))
                .otherwise(cause -> {
                    failure = CellbusException.is(cause, Reason.NOT_FOUND) ? failure : cause;
                    shared.session().context().owner().setTimer(RETRY_MILLIS, again -> branches.stir(branch));
                    return Deliveries.getDefaultInstance();
                });
    }

    private void add(Branch branch, Taken from, Deliveries given) {
        Selection part = from.part();
        answer.setLost(answer.getLost() + given.getLost()).setDrain(given.getDrain());
        selection.unfinished = part.unfinished;
        if (given.getDeliveriesCount() > 0) {
            // Its time starts when the pull is answered.
            part.lease.deadlineMillis = Long.MAX_VALUE;
            taken.add(from);
            selection.allowance.charge(pass(branch, given), part.allowance);
            stirred.addLast(branch);
        } else if (part.unfinished) {
            stirred.addLast(branch);
        } else if (part.allowance.hasRoom() && !given.getDrain()) {
            from.dispatcher().watch();
        } else {
            // What it has did not fit, so it begins the next pull.
            stirred.addFirst(branch);
            looksLeft = 0;
            askAgainIfEmpty(branch, given);
        }
        if (given.getDrain()) {
            looksLeft = 0;
        }
    }

    /** A seek may have voided what filled the pull, which then goes on waiting. */
    private void askAgainIfEmpty(Branch branch, Deliveries given) {
        if (taken.isEmpty() && !given.getDrain()) {
            branches.stir(branch);
        }
    }

    /** Returns how many messages they are. */
    private long pass(Branch branch, Deliveries given) {
        long messages = 0;
        for (Delivery delivery : given.getDeliveriesList()) {
            BranchTicket ticket = new BranchTicket(branch.id, delivery.getTicket());
            answer.addDeliveries(delivery.toBuilder()
                    .setTopic(branch.topic())
                    .setTicket(ticket.toBytes(branches.pattern().subscription().id())));
            for (DeliveredRange range : delivery.getRangesList()) {
                messages += range.getEnd() - range.getStart();
            }
        }
        return messages;
    }
}
