package io.cellbus.engine.window;

import static io.cellbus.engine.held.Rig.row;
import static io.cellbus.engine.window.RandomTimes.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.held.Rig;
import io.cellbus.expr.value.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

/** A row is a time and a key. */
class WindowsTest {
    private static final List<Term.Type> TYPES = List.of(Term.Type.TIMESTAMP, Term.Type.INTEGER);

    @Property(seed = "1", tries = 300)
    void rowsEnterTheWindowsThatHoldThemUnlessTheyAreLate(@ForAll long seed) {
        Random random = new Random(seed);
        RandomTimes times = new RandomTimes(random);
        Windowing windowing =
                times.windowing().toBuilder().clearZone().addSessionKeys(1).build();
        boolean sessions = windowing.getKind() == Windowing.Kind.SESSION;
        Rig rig = RandomTimes.rig(windowing, TYPES, random);
        List<long[]> taken = new ArrayList<>();
        int late = 0;
        for (int step = 0; step < 40; step++) {
            Long time = times.nextTime();
            long key = random.nextInt(2);
            long horizon = times.nextHorizon();
            rig.partitionAt(horizon);
            rig.insert(List.of(row(time, key)));
            if (time != null
                    && (sessions
                            ? time < horizon
                            : startsOf(windowing, time).anyMatch(start -> start + windowing.getSize() <= horizon))) {
                late++;
            } else if (time != null) {
                taken.add(new long[] {time, key});
            }
            rig.advance(times.nextWatermark());
        }
        rig.advance(Operator.END_OF_TIME);
        List<List<@Nullable Object>> expected = new ArrayList<>();
        for (long[] row : taken) {
            if (sessions) {
                long gap = windowing.getSize();
                expected.add(row(row[0], row[1], edge(taken, row, gap, -1), edge(taken, row, gap, 1) + gap));
            } else {
                startsOf(windowing, row[0])
                        .forEach(start -> expected.add(row(row[0], row[1], start, start + windowing.getSize())));
            }
        }
        rig.assertResultIs(expected);
        assertThat(rig.rejected()).hasSize(late);
        assertThat(rig.stateBytes()).isZero();
    }

    private static LongStream startsOf(Windowing windowing, long time) {
        long slide = windowing.getKind() == Windowing.Kind.HOP ? windowing.getSlide() : windowing.getSize();
        long last = time - Math.floorMod(time - windowing.getOffset(), slide);
        return LongStream.iterate(last, start -> start + windowing.getSize() > time, start -> start - slide);
    }

    /** The time of the first or the last row of a row's session. */
    private static long edge(List<long[]> rows, long[] from, long gap, int direction) {
        for (long[] row : rows) {
            long distance = direction * (row[0] - from[0]);
            if (row[1] == from[1] && distance > 0 && distance < gap) {
                return edge(rows, row, gap, direction);
            }
        }
        return from[0];
    }

    @Example
    void aRowThatWouldJoinAClosedSessionIsLateAndTheQueryGoesOn() {
        Windowing windowing = Windowing.newBuilder()
                .setKind(Windowing.Kind.SESSION)
                .setSize(10)
                .build();
        Rig rig = RandomTimes.rig(windowing, TYPES, new Random(0));
        rig.insert(List.of(row(0L, 1L)));
        assertThat(rig.advance(9)).isEmpty();
        assertThat(rig.advance(10)).hasSize(1);
        rig.insert(List.of(row(9L, 1L), row(10L, 1L)));
        rig.advance(20);
        assertThat(rig.rejected()).containsExactly(1L);
        assertThat(rig.result()).containsExactly(row(0L, 1L, 0L, 10L), row(10L, 1L, 10L, 20L));
    }

    @Property(seed = "2", tries = 400)
    void aroundAnyChangeOfAnyClockTumblingWindowsTileTimeAndDaysStartAtMidnight(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
        ZoneId zone = ZoneId.of(zones.get(random.nextInt(zones.size())));
        Instant from = Instant.ofEpochSecond(random.nextLong(-3_000_000_000L, 2_500_000_000L));
        ZoneOffsetTransition change = zone.getRules().nextTransition(from);
        long middle = (change == null ? from : change.getInstant()).getEpochSecond() * Times.SECOND;
        for (long minutes : new long[] {7, 30, 60, 90, 120, 24 * 60}) {
            long size = minutes * Times.MINUTE;
            WindowGrid grid = new WindowGrid(tumble(zone.getId(), size).build());
            TimeSlice window = grid.sliceAt(middle - 3 * size);
            while (window.start() < middle + 3 * size) {
                assertThat(window).isEqualTo(new TimeSlice(window.start(), window.end(), window.start(), window.end()));
                assertThat(new WindowGrid(tumble(zone.getId(), size).build()).sliceAt(window.end() - 1))
                        .isEqualTo(window);
                if (size == Times.DAY) {
                    LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(window.start() / Times.SECOND), zone);
                    assertThat(window.start()).isEqualTo(day.atStartOfDay(zone).toEpochSecond() * Times.SECOND);
                }
                TimeSlice next = grid.sliceAt(window.end());
                assertThat(next.start()).isEqualTo(window.end());
                window = next;
            }
        }
    }

    @Example
    void daysHave23To25Hours() {
        assertWindow(tumble("Europe/Berlin", Times.DAY), "2024-03-31T00:00+01:00", "2024-04-01T00:00+02:00");
        assertWindow(tumble("Europe/Berlin", Times.DAY), "2024-10-27T00:00+02:00", "2024-10-28T00:00+01:00");
        assertWindow(tumble("America/New_York", Times.DAY), "1965-04-25T00:00-05:00", "1965-04-26T00:00-04:00");
    }

    @Example
    void midnightMayBeSkippedOrRepeated() {
        assertWindow(tumble("America/Sao_Paulo", Times.DAY), "2018-11-04T01:00-02:00", "2018-11-05T00:00-02:00");
        assertWindow(tumble("America/Havana", Times.DAY), "2023-11-05T00:00-04:00", "2023-11-06T00:00-05:00");
    }

    @Example
    void hoursStayHoursAndFollowTheZone() {
        assertWindow(tumble("Europe/Berlin", Times.HOUR), "2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00");
        assertWindow(tumble("Europe/Berlin", Times.HOUR), "2024-10-27T02:00+01:00", "2024-10-27T03:00+01:00");
        assertWindow(tumble("Asia/Kolkata", Times.HOUR), "2024-01-01T09:00+05:30", "2024-01-01T10:00+05:30");
        assertWindow(tumble("Australia/Lord_Howe", Times.HOUR), "2024-04-07T01:30+10:30", "2024-04-07T02:00+10:30");
    }

    @Example
    void anOffsetIsOnTheZonesClock() {
        Windowing.Builder fromSix = tumble("Europe/Berlin", Times.DAY).setOffset(6 * Times.HOUR);
        assertWindow(fromSix, "2024-03-30T06:00+01:00", "2024-03-31T06:00+02:00");
    }

    @Example
    void aHopOfDaysEndsAtMidnight() {
        Windowing week = tumble("Europe/Berlin", 7 * Times.DAY)
                .setKind(Windowing.Kind.HOP)
                .setSlide(Times.DAY)
                .build();
        assertThat(new WindowGrid(week).endOf(at("2024-03-28T00:00+01:00"))).isEqualTo(at("2024-04-04T00:00+02:00"));
    }

    @Example
    void windowsPastTheLimitsAreRefused() {
        assertThatThrownBy(() -> new WindowGrid(tumble("", 0).build())).hasMessageContaining("must be positive");
        assertThatThrownBy(() -> new WindowGrid(tumble("", Times.DAY)
                        .setKind(Windowing.Kind.HOP)
                        .setSlide(1)
                        .build()))
                .hasMessageContaining("times its slide");
    }

    private static Windowing.Builder tumble(String zone, long size) {
        return Windowing.newBuilder()
                .setKind(Windowing.Kind.TUMBLE)
                .setZone(zone)
                .setSize(size);
    }

    private static void assertWindow(Windowing.Builder windowing, String start, String end) {
        Rig rig = RandomTimes.rig(windowing.build(), TYPES, new Random(0));
        rig.insert(List.of(row(at(end) - 1, 1L), row(at(start), 2L)));
        assertThat(rig.result())
                .containsExactly(row(at(end) - 1, 1L, at(start), at(end)), row(at(start), 2L, at(start), at(end)));
    }
}
