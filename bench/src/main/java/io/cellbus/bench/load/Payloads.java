package io.cellbus.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cellbus.bench.driver.Tally;
import java.util.Base64;
import java.util.SplittableRandom;
import java.util.function.Function;

/** A seeded pool of payloads, the same on every side. No batch holds one twice. Any thread may read it. */
public final class Payloads {
    private static final int POOL_BYTES = 16 * 1024 * 1024;

    private final byte[][] pool;

    private Payloads(int size, Function<SplittableRandom, byte[]> maker) {
        SplittableRandom random = new SplittableRandom(1);
        // A power of two, so that choosing a payload takes no division.
        pool = new byte[Integer.highestOneBit(POOL_BYTES / size)][];
        for (int i = 0; i < pool.length; i++) {
            pool[i] = maker.apply(random);
        }
    }

    public static Payloads random(int size) {
        return new Payloads(size, random -> bytes(random, size));
    }

    /** Objects with a number and a random string. */
    public static Payloads json(int size) {
        return new Payloads(size, random -> {
            String text = Base64.getUrlEncoder().encodeToString(bytes(random, size));
            String open = "{\"id\":" + random.nextInt(1_000_000) + ",\"note\":\"" + text;
            return (open.substring(0, size - 2) + "\"}").getBytes(US_ASCII);
        });
    }

    /** Orders of ten fields, which a note fills up to the size. */
    static Payloads orders(int size) {
        return new Payloads(size, random -> {
            String open = """
                    {"id":"o-%08d","time":%d,"customer":{"id":%d,"country":"DE"},"status":"paid","quantity":%d,\
                    "amount":%d.%02d,"currency":"%s","tags":["web","gift"],"express":%b,"note":"%s\
                    """.formatted(
                            random.nextInt(100_000_000),
                            1_700_000_000_000L + random.nextInt(1_000_000_000),
                            random.nextInt(1_000_000),
                            random.nextInt(1, 10),
                            random.nextInt(10_000),
                            random.nextInt(100),
                            random.nextBoolean() ? "EUR" : "USD",
                            random.nextBoolean(),
                            Base64.getUrlEncoder().encodeToString(bytes(random, size)));
            return (open.substring(0, size - 2) + "\"}").getBytes(US_ASCII);
        });
    }

    int size() {
        return pool[0].length;
    }

    byte[] get(long index) {
        return pool[(int) (index & (pool.length - 1))];
    }

    /** What a reader of the payloads from 0 up to this count should find. */
    Tally tally(long count) {
        Tally tally = new Tally(count);
        for (long i = 0; i < count; i++) {
            tally.add(get(i));
        }
        return tally;
    }

    private static byte[] bytes(SplittableRandom random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }
}
