package io.cellbus.client;

import io.cellbus.api.v1.Expired;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.api.v1.Settlement;
import io.cellbus.client.Holdings.Claim;
import io.cellbus.client.Lease.Ruling;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the event loop, the handler threads and the settler meet: the lock around {@link Holdings}, and who wakes
 * whom. A handler thread takes the lock once a message.
 */
final class Inbox {
    /** Credits stop while the cell has yet to confirm this many windows of verdicts. */
    private static final int UNCONFIRMED_WINDOWS = 4;

    private final ConsumerOptions options;
    private final Runnable wakeIntake;
    private final Holdings holdings;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workArrived = lock.newCondition();
    private final Condition verdictsArrived = lock.newCondition();
    private final Condition handlerReturned = lock.newCondition();
    private Window window;
    private boolean intakeAwake;
    private boolean stopping;
    private boolean sealed;

    Inbox(ConsumerOptions options, Runnable wakeIntake) {
        this.options = options;
        this.wakeIntake = wakeIntake;
        this.holdings = new Holdings(options, System::nanoTime);
        this.window = new Window(options);
    }

    /**
     * Gives the verdict on the claim's message, if it has one, and waits for the next. False when the thread should
     * end.
     *
     * @param failure null for an ack
     */
    boolean next(Claim claim, boolean handled, Settlement.@Nullable Builder failure) {
        lock.lock();
        try {
            if (handled && !sealed) {
                rule(claim, failure);
            }
            while (!stopping && !holdings.reachedStop()) {
                if (holdings.advance(claim)) {
                    announce(window.hasLot());
                    return true;
                }
                window.threadIdle();
                announce(window.hasAny());
                workArrived.awaitUninterruptibly();
            }
            announce(false);
            handlerReturned.signalAll();
            return false;
        } finally {
            lock.unlock();
        }
    }

    private void rule(Claim claim, Settlement.@Nullable Builder failure) {
        if (failure == null) {
            holdings.ack(claim);
        } else {
            holdings.nack(claim, failure);
            // It no longer counts toward stopAfter, which another thread may be waiting on.
            workArrived.signalAll();
        }
    }

    private void announce(boolean creditsDue) {
        if (holdings.hasUnsent()) {
            verdictsArrived.signal();
        }
        if (creditsDue && !intakeAwake && mayLend()) {
            intakeAwake = true;
            wakeIntake.run();
        }
    }

    private boolean mayLend() {
        return !stopping
                && !holdings.hung()
                && holdings.unconfirmed() <= (long) UNCONFIRMED_WINDOWS * options.maxMessages();
    }

    /** Starts the credits afresh, for a new stream. */
    ReceiveRequest.Builder open(Window fresh) {
        return locked(() -> {
            window = fresh;
            return fresh.lend();
        });
    }

    /** The credits to give back now, if any. */
    ReceiveRequest.@Nullable Builder lend() {
        lock.lock();
        try {
            intakeAwake = false;
            return mayLend() && window.hasAny() ? window.lend() : null;
        } finally {
            lock.unlock();
        }
    }

    void add(Parcel parcel) {
        change(() -> {
            holdings.add(parcel);
            if (stopping) {
                holdings.releaseUntried();
            }
            workArrived.signalAll();
        });
    }

    void releaseUntried() {
        change(holdings::releaseUntried);
    }

    boolean allConfirmed() {
        return locked(() -> holdings.unconfirmed() == 0);
    }

    boolean handlersRunning() {
        return locked(() -> holdings.running() > 0);
    }

    List<Ruling> extensions(Duration age) {
        return locked(() -> {
            List<Ruling> extensions = holdings.extensions(age);
            announce(window.hasLot());
            return extensions;
        });
    }

    void notExtended(List<Ruling> extensions, List<Expired> expired) {
        change(() -> expired.forEach(
                each -> extensions.get(each.getSettlement()).lease().lose(each.getRangesList())));
    }

    /** Waits for verdicts. Empty once the inbox is sealed and all are taken. */
    List<Ruling> awaitVerdicts() {
        return locked(() -> {
            while (!holdings.hasUnsent() && !sealed) {
                verdictsArrived.awaitUninterruptibly();
            }
            return holdings.takeUnsent();
        });
    }

    void confirmed(List<Ruling> rulings) {
        change(() -> {
            boolean withheld = !mayLend();
            holdings.confirmed(rulings);
            announce(withheld && window.hasAny());
        });
    }

    /** Starts no further message, and hands back the untried. */
    void stop() {
        change(() -> {
            stopping = true;
            holdings.releaseUntried();
            workArrived.signalAll();
        });
    }

    /** Waits a while for the running handlers. Any that return later are not heard. */
    void seal(Duration wait) throws InterruptedException {
        lock.lock();
        try {
            for (long nanos = wait.toNanos(); holdings.running() > 0 && nanos > 0; ) {
                nanos = handlerReturned.awaitNanos(nanos);
            }
        } finally {
            sealed = true;
            verdictsArrived.signal();
            lock.unlock();
        }
    }

    private void change(Runnable step) {
        lock.lock();
        try {
            step.run();
            announce(false);
        } finally {
            lock.unlock();
        }
    }

    private <T> T locked(Supplier<T> step) {
        lock.lock();
        try {
            return step.get();
        } finally {
            lock.unlock();
        }
    }
}
