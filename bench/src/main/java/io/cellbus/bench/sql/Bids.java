package io.cellbus.bench.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Splitter;
import io.cellbus.api.v1.StreamColumn;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Seeded bids as 240 bytes of JSON, ten to a millisecond, on a thousand auctions. Any thread may read them. */
public final class Bids {
    /** Each such block of bids goes to the next partition. */
    static final int BLOCK = 1000;

    static final int PARTITIONS = 2;
    private static final int BYTES = 240;
    private static final int AUCTIONS = 1000;
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final List<String> CHANNELS = List.of("web", "android", "ios", "partner");

    record Bid(long auction, long bidder, long price, long millis) {}

    private Bids() {}

    static Bid get(int index) {
        SplittableRandom random = new SplittableRandom(index);
        return new Bid(
                random.nextInt(AUCTIONS),
                random.nextInt(1_000_000),
                random.nextInt(1, 10_000_000),
                START_MILLIS + index / 10);
    }

    static byte[] json(int index) {
        Bid bid = get(index);
        byte[] noise = new byte[BYTES / 2];
        new SplittableRandom(~index).nextBytes(noise);
        String open = "{\"auction\":" + bid.auction + ",\"bidder\":" + bid.bidder + ",\"price\":" + bid.price
                + ",\"channel\":\"" + CHANNELS.get(index % CHANNELS.size())
                + "\",\"url\":\"https://auctions.example/item/" + bid.auction + "?from=search\",\"ts\":" + bid.millis
                + ",\"extra\":\"" + Base64.getUrlEncoder().encodeToString(noise);
        return (open.substring(0, BYTES - 2) + "\"}").getBytes(US_ASCII);
    }

    /** The bids before this one warm a new job up, and are not timed. */
    static int firstTimed(int count) {
        return count / 4;
    }

    /** Rounds up, so that the untimed quarter is the same whole blocks in each partition. */
    public static int countNear(double count) {
        int step = 4 * PARTITIONS * BLOCK;
        return (int) Math.ceil(count / step) * step;
    }

    /** The stream's columns. */
    static List<StreamColumn> columns() {
        return Stream.of(
                        "auction BIGINT auction",
                        "bidder BIGINT bidder",
                        "price BIGINT price",
                        "ts BIGINT ts",
                        "t TIMESTAMP ts")
                .map(column -> Splitter.on(' ').splitToList(column))
                .map(parts -> StreamColumn.newBuilder()
                        .setName(parts.get(0))
                        .setType(parts.get(1))
                        .setPath("payload." + parts.get(2))
                        .build())
                .toList();
    }
}
