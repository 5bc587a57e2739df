package io.cellbus.api.batch;

import static io.cellbus.api.Refusals.assertRefused;
import static io.cellbus.api.batch.Batches.messagesIn;
import static io.cellbus.api.batch.Batches.offsetsIn;
import static io.cellbus.api.batch.Batches.sealed;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class DamagedBatchTest {
    private static final List<Message> SAMPLE =
            List.of(Message.text("repeat ".repeat(20)).withKey("key").withHeader("name", "value"), Message.json("[]"));

    @Provide
    Arbitrary<List<Message>> messages() {
        return Batches.messages();
    }

    @Property(seed = "1")
    void everyFlippedBitAndEveryOtherLengthIsRefused(@ForAll Codec codec) {
        byte[] whole = Batches.encoded(Batches.of(SAMPLE, codec, new Producer(1, 2, 3)));
        for (int bit = 0; bit < 8 * whole.length; bit++) {
            byte[] flipped = whole.clone();
            flipped[bit / 8] ^= (byte) (1 << (bit % 8));
            assertCorrupt(flipped);
        }
        for (int length = 0; length < whole.length; length++) {
            assertCorrupt(Arrays.copyOf(whole, length));
        }
        assertCorrupt(Arrays.copyOf(whole, whole.length + 1));
    }

    @Property(seed = "2", tries = 3000)
    void garbageUnderARightChecksumIsReadWithinItsBoundsOrRefused(
            @ForAll("messages") List<Message> messages, @ForAll Codec codec, @ForAll long seed) {
        Random random = new Random(seed);
        Batch whole = Batches.of(messages, codec, Producer.NONE);
        byte[] body = Arrays.copyOfRange(Batches.encoded(whole), Batch.HEADER_BYTES, whole.size());
        for (int changes = 1 + random.nextInt(8); changes > 0; changes--) {
            int early = random.nextInt(1 + random.nextInt(body.length));
            body[early] = (byte) random.nextInt();
        }
        byte[] bytes = sealed(body, whole.codec(), whole.count(), whole.recordBytes());

        try {
            Batch batch = Batch.parse(Region.of(bytes));
            assertThat(messagesIn(batch).stream()
                            .mapToInt(read -> read.payload().size())
                            .sum())
                    .isLessThan(batch.recordBytes());
            assertThat(offsetsIn(batch)).isSorted().allMatch(offset -> offset >= 0);
        } catch (CellbusException refusal) {
            assertThat(refusal.reason()).isEqualTo(Reason.CORRUPT_BATCH);
        }
    }

    @Example
    void malformedRecordsAreRefused() {
        String unknownForm = "0300";
        String unknownField = "8080010000";
        String endlessVarint = "00ffffffffff01";
        String payloadPastTheEnd = "000561";
        String noPayload = "04016b";
        String nameWithoutValue = "2002016e00";
        String headerPastItsField = "20020561056162636465";
        String emptyGap = "400000";
        String gapsThatOverflow = "4004ffffff7f00".repeat(9);
        for (String hex : List.of(
                unknownForm,
                unknownField,
                endlessVarint,
                payloadPastTheEnd,
                noPayload,
                nameWithoutValue,
                headerPastItsField,
                emptyGap,
                gapsThatOverflow)) {
            byte[] records = HexFormat.of().parseHex(hex);
            assertCorrupt(sealed(records, Codec.NONE, 1, records.length));
        }
    }

    @Property(seed = "3")
    void aHeaderThatMisstatesItsRecordsIsRefused(@ForAll Codec codec) {
        Batch whole = Batches.of(SAMPLE, codec, Producer.NONE);
        byte[] body = Arrays.copyOfRange(Batches.encoded(whole), Batch.HEADER_BYTES, whole.size());
        int size = whole.recordBytes();

        for (int count : new int[] {-1, 0, size, Integer.MAX_VALUE}) {
            assertCorrupt(sealed(body, codec, count, size));
        }
        for (int claimed : new int[] {0, size - 1, size + 1}) {
            assertCorrupt(sealed(body, codec, 2, claimed));
        }
        assertCorrupt(sealed(new byte[0], codec, 2, size));
        for (int claimed : new int[] {-1, Limits.BATCH_BYTES + 1}) {
            assertRefused(Reason.TOO_LARGE, () -> Batch.parse(Region.of(sealed(body, codec, 2, claimed))));
        }
    }

    private static void assertCorrupt(byte[] bytes) {
        assertRefused(Reason.CORRUPT_BATCH, () -> messagesIn(Batch.parse(Region.of(bytes))));
    }
}
