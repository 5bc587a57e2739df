package io.cellbus.pubsub.delivery;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.v1.DeliveryStatus;
import io.cellbus.api.v1.DeliveryStatus.State;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.pubsub.dead.DeadLetter;
import org.jspecify.annotations.Nullable;

/**
 * Where one message stands with a cursor. It does no I/O.
 *
 * @param rejected it does not match the subscription's subjects or filter as they are now
 * @param firstOffset where the subscription started in the message's partition
 */
record Standing(
        Cursor cursor,
        MessageStatus message,
        boolean rejected,
        @Nullable DeadLetter letter,
        long firstOffset,
        RetryPolicy policy) {
    DeliveryStatus.Builder at(long nowMillis) {
        Progress progress = cursor.progress;
        long offset = message.getOffset();
        boolean settled = progress.isSettled(offset);
        Failure failure =
                settled ? Failure.NONE : progress.stretchAt(offset, offset + 1).failure();
        DeliveryStatus.Builder status = DeliveryStatus.newBuilder().setAttempts(failure.attempts());
        if (cursor.isInFlight(offset)) {
            return status.setState(State.IN_FLIGHT).setAttempts(failure.attempts() + 1);
        }
        if (letter != null && progress.isDead(letter)) {
            return status.setState(State.DEAD).setAttempts(letter.attempts());
        }
        if (policy.isExhausted(failure)) {
            return status.setState(State.DEAD);
        }
        boolean redriven =
                progress.isRedriven(offset) || (letter != null && letter.redrive() > progress.redrivePlace());
        State state = !redriven ? stateOfFirstRound(settled, nowMillis) : rejected ? State.FILTERED : State.WAITING;
        if (state == State.WAITING && failure.dueMillis() > nowMillis) {
            status.setRetryTime(Timestamps.fromMillis(failure.dueMillis()));
        }
        return status.setState(state);
    }

    private State stateOfFirstRound(boolean settled, long nowMillis) {
        Progress progress = cursor.progress;
        long offset = message.getOffset();
        long dueMillis = Timestamps.toMillis(message.getDeliverTime());
        boolean pastExpiry = message.hasExpireTime() && Timestamps.toMillis(message.getExpireTime()) <= nowMillis;
        if (offset < Math.min(firstOffset, progress.base())) {
            return State.SKIPPED;
        }
        if (message.getRemoved() || message.getCancelled()) {
            return message.getRemoved() ? State.REMOVED : State.CANCELLED;
        }
        if (!settled || (message.hasDeliverTime() && progress.isParked(dueMillis, offset))) {
            if (rejected) {
                return State.FILTERED;
            }
            return pastExpiry ? State.EXPIRED : dueMillis > nowMillis ? State.SCHEDULED : State.WAITING;
        }
        if (progress.undelivered.hasExpired(offset)) {
            return State.EXPIRED;
        }
        if (progress.skips.any() && offset >= progress.base()) {
            if (offset < progress.skips.changedBelow()) {
                return State.SETTLED;
            }
            if (rejected) {
                return State.FILTERED;
            }
        }
        return pastExpiry && !progress.undelivered.knows(offset) ? State.SETTLED : State.ACKNOWLEDGED;
    }
}
