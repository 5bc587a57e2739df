package io.cellbus.bench.load;

import io.cellbus.bench.driver.Tally;
import io.cellbus.bench.sql.BidQuery;
import io.cellbus.bench.sql.Bids;
import io.cellbus.bench.sql.SqlRunner;
import java.util.EnumMap;
import java.util.Map;

/** Each of W7's queries in turn, over a million bids for each second of the run. */
public final class SqlQueries implements Load<SqlRunner> {
    private static final int BIDS_PER_SECOND = 1_000_000;

    /** They take a gigabyte of heap. */
    private static final int MAX_BIDS = 4_000_000;

    private static final Map<BidQuery, Metric> METRICS = Map.of(
            BidQuery.PROJECT, Metric.PROJECT_RATE,
            BidQuery.FILTER, Metric.FILTER_RATE,
            BidQuery.TUMBLE, Metric.TUMBLE_RATE,
            BidQuery.HOP, Metric.HOP_RATE);

    private final Map<BidQuery, Tally> answers = new EnumMap<>(BidQuery.class);
    private int count;

    @Override
    public Run run(SqlRunner runner, Budget budget) throws Exception {
        // The last run of a warm-up may have less time, and keeps the bids of the one before.
        if (count == 0 || !budget.warmUp()) {
            resize(Bids.countNear(Math.min(MAX_BIDS, budget.seconds() * BIDS_PER_SECOND)));
        }
        Map<Metric, Double> rates = new EnumMap<>(Metric.class);
        double seconds = 0;
        for (BidQuery query : BidQuery.values()) {
            double rate = runner.rate(query, count, answers.computeIfAbsent(query, _ -> query.answer(count)));
            rates.put(METRICS.get(query), rate);
            seconds += count / rate;
        }
        return new Run(count, seconds, false, rates);
    }

    private void resize(int wanted) {
        if (wanted != count) {
            count = wanted;
            answers.clear();
        }
    }
}
