package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.field;
import static io.cellbus.expr.value.Times.DAY;
import static io.cellbus.expr.value.Times.HOUR;
import static io.cellbus.expr.value.Times.MINUTE;
import static io.cellbus.expr.value.Times.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.UnionNode;
import io.cellbus.engine.sink.Rejection;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WatermarksTest {
    private static final long LATENESS = 5 * SECOND;
    private static final long NOW = 100 * DAY + 12 * HOUR;

    private static Plans windows(long size) {
        return Plans.scan(field("t", Term.Type.TIMESTAMP))
                .eventTime(0, LATENESS)
                .countByWindow(0, size);
    }

    private static Driver counts(long size) {
        return windows(size).select(2).drive();
    }

    private static void send(Driver driver, int partition, long... times) {
        List<Message> messages = LongStream.of(times)
                .mapToObj(time -> Message.json("{\"t\":" + time / 1000 + "}"))
                .toList();
        driver.send("s", partition, NOW / 1000, messages);
    }

    @Test
    void fourRowsAndThenSilenceCloseTheirWindowOnTime() {
        Driver driver = counts(MINUTE);
        send(driver, 0, NOW, NOW + 1000, NOW + 2000, NOW + 3000);
        driver.flow().advanceClock(NOW + HOUR);
        assertThat(driver.flow().nextFlushTime()).isEqualTo(Long.MAX_VALUE);

        long due = driver.idle(NOW + 30 * SECOND).flow().nextFlushTime();

        assertThat(due).isEqualTo(NOW + MINUTE + LATENESS);
        assertThat(driver.idle(due - 1).take()).isEmpty();
        assertThat(driver.restore(true).idle(due).take()).containsExactly("{\"a\":4}");
        assertThat(driver.flow().nextFlushTime()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aPauseInABackfillClosesNoLaterWindow() {
        Driver driver = counts(HOUR);
        send(driver, 0, DAY, DAY + MINUTE);

        assertThat(driver.idle(NOW).take()).containsExactly("{\"a\":2}");
        assertThat(driver.flow().watermark()).isEqualTo(DAY + HOUR);

        send(driver, 0, DAY + HOUR, DAY + 2 * MINUTE);
        assertThat(driver.idle(NOW).take()).containsExactly("{\"a\":1}");
        assertThat(driver.rejections())
                .extracting(Rejection::reason)
                .containsExactly(
                        "Its event time, 1970-01-02T00:02:00Z, is late: the watermark was at 1970-01-02T01:00:00Z.");
    }

    @Test
    void todaysWindowStaysOpenThroughSilence() {
        Driver driver = counts(DAY);
        send(driver, 0, NOW - HOUR);
        driver.idle(NOW);
        send(driver, 0, NOW - 2 * HOUR);

        assertThat(driver.idle(NOW + HOUR).take()).isEmpty();
        assertThat(driver.idle(NOW + DAY).take()).containsExactly("{\"a\":2}");
    }

    @Test
    void aFlushReachesAWindowOverWindows() {
        Driver driver = windows(MINUTE).countByWindow(1, HOUR).select(2).drive();
        send(driver, 0, DAY, DAY + MINUTE);

        assertThat(driver.idle(NOW).take()).containsExactly("{\"a\":2}");
    }

    @Test
    void aPartitionWithUnreadRowsHoldsItsWindowsOpen() {
        Driver driver = counts(MINUTE).partitions("s", 2);
        send(driver, 0, DAY, DAY + HOUR);
        driver.flow().setIdle(0, 0, true);
        driver.flow().advanceClock(NOW);
        assertThat(driver.take()).isEmpty();

        send(driver, 1, DAY, DAY + HOUR);

        assertThat(driver.take()).containsExactly("{\"a\":2}");
        assertThat(driver.rejections()).isEmpty();
    }

    @Test
    void anIdlePartitionHoldsNothingOpenUntilItIsFedAgain() {
        Driver driver = counts(MINUTE).partitions("s", 2);
        send(driver, 0, DAY, DAY + HOUR);
        driver.flow().setIdle(0, 1, true);
        assertThat(driver.take()).containsExactly("{\"a\":1}");

        send(driver, 1, DAY, DAY + HOUR);
        send(driver, 0, DAY + 2 * HOUR);

        assertThat(driver.flow().isIdle(0, 1)).isFalse();
        assertThat(driver.take()).isEmpty();
        assertThat(driver.flow().counters().late()).isEqualTo(1);
    }

    @Test
    void aNewPartitionDoesNotMoveTheWatermarkBack() {
        Driver driver = counts(MINUTE);
        send(driver, 0, DAY);

        driver.partitions("s", 3).restore(false);

        assertThat(driver.flow().watermark()).isEqualTo(DAY - LATENESS);
        assertThat(driver.flow().watermark(0, 2)).isEqualTo(DAY - LATENESS);
    }

    @Test
    void oneRowDatedTomorrowMakesNoOtherLate() {
        Driver driver = counts(MINUTE);
        send(driver, 0, NOW + DAY);
        send(driver, 0, LongStream.range(0, 10).map(i -> NOW + i * SECOND).toArray());

        assertThat(driver.idle(NOW + HOUR).take()).containsExactly("{\"a\":10}");
        assertThat(driver.rejections()).extracting(Rejection::kind).containsExactly(Rejection.Kind.AHEAD);
        assertThat(driver.flow().counters()).isEqualTo(new Counters(11, 1, 0, 0, 1, 0, 0));
    }

    @Test
    void aMessageIsRejectedOnceAndInOrderHoweverManyNodesSeeIt() {
        Plans plans = Plans.scan(field("t", Term.Type.TIMESTAMP)).eventTime(0, 0);
        plans.then(plans.alike().addInputs(0).setUnion(UnionNode.getDefaultInstance()));
        Driver driver = plans.countByWindow(0, SECOND).drive();

        driver.send("s", "{\"t\":5000}", "{\"t\":0}", "{}", "{\"t\":1}");

        assertThat(driver.rejections())
                .extracting(rejection -> rejection.offset() + " " + rejection.kind())
                .containsExactly("1 LATE", "2 UNDECODABLE", "3 LATE");
    }
}
