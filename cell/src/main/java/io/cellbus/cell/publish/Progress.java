package io.cellbus.cell.publish;

import static io.cellbus.cell.cli.Terminal.count;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.cell.cli.Terminal;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** A line on the terminal that a thread of its own keeps up to date. */
final class Progress implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(250);

    private final LongAdder checked = new LongAdder();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread painter;

    Progress(Upload upload) {
        painter = Thread.ofPlatform().daemon().name("progress").start(() -> {
            while (Terminal.showsProgress() && !Uninterruptibles.awaitUninterruptibly(closed, PERIOD)) {
                Terminal.progress(describe(upload.stored(), checked.sum()));
            }
            Terminal.progress("");
        });
    }

    void checkedOne() {
        checked.increment();
    }

    private static String describe(long stored, long checked) {
        if (checked == 0) {
            return stored == 0 ? "" : "Stored " + count(stored, "message");
        }
        return stored == 0
                ? "Checked " + count(checked, "line")
                : "Stored " + count(stored, "message") + " (" + 100 * stored / checked + "%)";
    }

    @Override
    public void close() {
        closed.countDown();
        Uninterruptibles.joinUninterruptibly(painter);
    }
}
