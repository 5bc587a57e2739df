package io.cellbus.bench.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Splitter;
import io.cellbus.bench.driver.Tally;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** W7's queries, in text that both Cellbus and Flink take, each with its answer in plain Java. */
public enum BidQuery {
    PROJECT("auction bidder price ts", "SELECT auction, bidder, price * 908 AS milli_euros, ts FROM bids"),
    FILTER("auction price", "SELECT auction, price FROM bids WHERE MOD(auction, 123) = 0"),
    TUMBLE("auction price ts", """
            SELECT auction, COUNT(*) AS n, SUM(price) AS total
            FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(t), INTERVAL '10' SECOND))
            GROUP BY window_start, window_end, auction"""),
    HOP("auction ts", """
            SELECT auction, n FROM (
              SELECT auction, n,
                ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY n DESC, auction) AS place
              FROM (
                SELECT window_start, window_end, auction, COUNT(*) AS n
                FROM TABLE(HOP(TABLE bids, DESCRIPTOR(t), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
                GROUP BY window_start, window_end, auction) AS counts) AS ranked
            WHERE place = 1""");

    private static final long SIZE_MILLIS = 10_000;
    private static final long SLIDE_MILLIS = 2_000;

    private final String fields;
    final String sql;

    BidQuery(String fields, String sql) {
        this.fields = fields;
        this.sql = sql;
    }

    /** Those of the payload that it needs. */
    List<String> fields() {
        return Splitter.on(' ').splitToList(fields);
    }

    boolean hasWindows() {
        return this == TUMBLE || this == HOP;
    }

    /** The result's rows over the first bids. */
    public Tally answer(int count) {
        Tally tally = new Tally(0);
        Consumer<String> row = fields -> tally.add(("{" + fields.replace('\'', '"') + "}").getBytes(US_ASCII));
        Stream<Bids.Bid> bids = IntStream.range(0, count).mapToObj(Bids::get);
        switch (this) {
            case PROJECT ->
                bids.forEach(bid -> row.accept("'auction':" + bid.auction() + ",'bidder':" + bid.bidder()
                        + ",'milli_euros':" + bid.price() * 908 + ",'ts':" + bid.millis()));
            case FILTER ->
                bids.filter(bid -> bid.auction() % 123 == 0)
                        .forEach(bid -> row.accept("'auction':" + bid.auction() + ",'price':" + bid.price()));
            case TUMBLE ->
                slices(bids, SIZE_MILLIS)
                        .values()
                        .forEach(window -> window.forEach((auction, prices) -> row.accept(
                                "'auction':" + auction + ",'n':" + prices.getCount() + ",'total':" + prices.getSum())));
            case HOP -> hottest(slices(bids, SLIDE_MILLIS), row);
        }
        return tally;
    }

    /** The prices of each auction in each slice of time. */
    private static Map<Long, Map<Long, LongSummaryStatistics>> slices(Stream<Bids.Bid> bids, long millis) {
        return bids.collect(Collectors.groupingBy(
                bid -> bid.millis() / millis,
                Collectors.groupingBy(Bids.Bid::auction, Collectors.summarizingLong(Bids.Bid::price))));
    }

    private static void hottest(Map<Long, Map<Long, LongSummaryStatistics>> slices, Consumer<String> row) {
        Map<Long, Map<Long, Long>> windows = new HashMap<>();
        slices.forEach((slice, auctions) -> {
            for (long window = slice; window < slice + SIZE_MILLIS / SLIDE_MILLIS; window++) {
                Map<Long, Long> counts = windows.computeIfAbsent(window, _ -> new HashMap<>());
                auctions.forEach((auction, prices) -> counts.merge(auction, prices.getCount(), Long::sum));
            }
        });
        for (Map<Long, Long> counts : windows.values()) {
            Map.Entry<Long, Long> top = Collections.min(
                    counts.entrySet(),
                    Map.Entry.<Long, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()));
            row.accept("'auction':" + top.getKey() + ",'n':" + top.getValue());
        }
    }
}
