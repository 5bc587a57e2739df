package io.cellbus.engine.window;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.WindowNode;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.held.Rig;
import io.cellbus.expr.value.Times;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Random windows, and times around them that are partly out of order, some just when a zone's clock is moved. */
public final class RandomTimes {
    private static final long UNIT = 15 * Times.MINUTE;
    private static final Map<String, String> CHANGES = new TreeMap<>(Map.of(
            "Europe/Berlin", "2024-10-27T01:00:00Z",
            "America/Sao_Paulo", "2018-11-04T03:00:00Z",
            "America/Havana", "2023-11-05T05:00:00Z",
            "Australia/Lord_Howe", "2024-04-06T15:00:00Z",
            "Pacific/Apia", "2011-12-30T10:00:00Z"));

    private final Random random;
    private final Windowing windowing;
    private final long step;
    private long now;
    private long watermark = Operator.NO_TIME;

    public RandomTimes(Random random) {
        this.random = random;
        this.step = UNIT * (random.nextBoolean() ? 1 : 8);
        Windowing.Builder builder = Windowing.newBuilder()
                .setKindValue(random.nextInt(1, 4))
                .setSize(step * random.nextInt(1, random.nextInt(4) == 0 ? 40 : 9))
                .setSlide(step * random.nextInt(1, 5))
                .setOffset(UNIT * random.nextInt(-9, 10));
        if (random.nextBoolean()) {
            builder.setZone(List.copyOf(CHANGES.keySet()).get(random.nextInt(CHANGES.size())));
            now = at(Objects.requireNonNull(CHANGES.get(builder.getZone())));
        }
        now -= 20 * step;
        this.windowing = builder.build();
    }

    public static long at(String time) {
        return OffsetDateTime.parse(time).toEpochSecond() * Times.SECOND;
    }

    public static Rig rig(Windowing windowing, List<Term.Type> types, Random random) {
        PlanNode input = PlanNode.newBuilder().addAllTypes(types).build();
        PlanNode node = input.toBuilder()
                .addTypes(Term.Type.TIMESTAMP)
                .addTypes(Term.Type.TIMESTAMP)
                .setWindow(WindowNode.newBuilder().setWindowing(windowing))
                .build();
        return new Rig(Windows::of, node, List.of(input), random);
    }

    public Windowing windowing() {
        return windowing;
    }

    public @Nullable Long nextTime() {
        now += step * random.nextInt(3);
        return random.nextInt(30) == 0 ? null : now + step * random.nextInt(-14, 6) - random.nextInt(2);
    }

    public long nextHorizon() {
        return Math.max(watermark, now - step * random.nextInt(4, 30));
    }

    public long nextWatermark() {
        watermark = nextHorizon();
        return watermark;
    }
}
