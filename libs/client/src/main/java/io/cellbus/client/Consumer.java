package io.cellbus.client;

import com.google.common.base.Ascii;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Settlement;
import io.cellbus.client.Holdings.Claim;
import io.cellbus.client.transport.Connection;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler on a subscription's messages, at least once each, through outages, until it is stopped. Its threads
 * are daemons, so a program that only consumes waits on {@link #done}. Any thread may call it.
 */
public final class Consumer implements AutoCloseable {
    static final Logger LOG = System.getLogger(Consumer.class.getName());

    private static final int ERROR_CHARS = 1000;
    private static final Duration INTAKE_END = Duration.ofSeconds(2);

    private final String name;
    private final ConsumerOptions options;
    private final Handler handler;
    private final Set<Consumer> open;
    private final Intake intake;
    private final Inbox inbox;
    private final List<Thread> workers = new ArrayList<>();
    private final Thread settler;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    Consumer(
            Connection connection,
            GetRequest subscription,
            ConsumerOptions options,
            Handler handler,
            Set<Consumer> open) {
        this.name = subscription.getName();
        this.options = options;
        this.handler = handler;
        this.open = open;
        this.intake = new Intake(connection, subscription, options, this::fail);
        this.inbox = intake.inbox();
        this.settler = daemon(name + "-settler", new Settler(connection, subscription, options, inbox, this::fail));
        for (int i = 0; i < options.concurrency(); i++) {
            workers.add(daemon(name + "-handler-" + i, this::work));
        }
    }

    private static Thread daemon(String role, Runnable task) {
        Thread thread = new Thread(task, "cellbus-" + role);
        thread.setDaemon(true);
        return thread;
    }

    void start() {
        settler.start();
        workers.forEach(Thread::start);
        intake.start();
    }

    private void work() {
        Claim claim = new Claim();
        boolean more = inbox.next(claim, false, null);
        while (more) {
            more = inbox.next(claim, true, handle(claim.message()));
        }
        stop();
    }

    /** Returns the nack's error and delay, or null for an ack. */
    private Settlement.@Nullable Builder handle(Received message) {
        try {
            handler.handle(message);
            return null;
        } catch (RetryLater later) {
            Settlement.Builder nack = nack(later);
            nack.getDurationBuilder()
                    .setSeconds(later.delay().toSeconds())
                    .setNanos(later.delay().toNanosPart());
            return nack;
        } catch (Throwable thrown) {
            // Errors too: a message that overflows the stack must reach the dead-letter topic.
            LOG.log(
                    Level.WARNING,
                    () -> name + " failed attempt " + message.attempt()
                            + (message.topic() == null ? "" : " in " + message.topic()) + " at partition "
                            + message.partition() + ", offset " + message.offset() + ": " + thrown);
            return nack(thrown);
        } finally {
            // A flag that one message's handler left set must not fail the next.
            boolean unused = Thread.interrupted();
        }
    }

    private static Settlement.Builder nack(Throwable thrown) {
        String text = Objects.requireNonNullElseGet(thrown.getMessage(), thrown::toString);
        return Settlement.newBuilder().setError(Ascii.truncate(text, ERROR_CHARS, "..."));
    }

    private void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
        stop();
    }

    /**
     * Completes once the consumer has stopped and its acknowledgements are durable. It fails on an error that no
     * retry can mend, or if the last acknowledgements could not be sent.
     */
    public CompletableFuture<Void> done() {
        return done;
    }

    /**
     * Begins to close, and returns at once. No further message is started. A handler may call it; its own message is
     * still settled by how it ends.
     */
    public void stop() {
        if (!stopped.getAndSet(true)) {
            inbox.stop();
            daemon(name + "-closer", this::windDown).start();
        }
    }

    private void windDown() {
        try {
            Blocking.ended(intake.finish(), INTAKE_END);
            inbox.seal(options.closeTimeout());
            workers.forEach(Thread::interrupt);
            settler.join(options.closeTimeout().toMillis());
            if (settler.isAlive()) {
                failure.compareAndSet(null, Settler.unconfirmed());
                settler.interrupt();
            }
            intake.stopExtending();
        } catch (InterruptedException | RuntimeException e) {
            failure.compareAndSet(null, e);
        }
        open.remove(this);
        Throwable cause = failure.get();
        if (cause == null) {
            done.complete(null);
        } else {
            if (done.getNumberOfDependents() == 0) {
                LOG.log(Level.WARNING, "{0} has stopped: {1}", name, cause.getMessage());
            }
            done.completeExceptionally(cause);
        }
    }

    /**
     * Stops, and waits a bounded time for running handlers and their acknowledgements; {@link #done} has the outcome.
     * On the consumer's own threads it only stops.
     */
    @Override
    public void close() {
        stop();
        Thread current = Thread.currentThread();
        if (!workers.contains(current) && !settler.equals(current)) {
            Blocking.refuseOnEventLoop("close");
            Blocking.ended(done, options.closeTimeout().multipliedBy(2).plus(INTAKE_END.multipliedBy(2)));
        }
    }
}
