package io.cellbus.pubsub.segment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SegmentTest {
    @Property(seed = "1", tries = 100)
    void givesBackItsMessagesAndFindsEachKeysLatest(@ForAll long seed) throws IOException {
        Partitions log = new Partitions(seed, 30, 20);
        for (Segment segment : log.segments) {
            List<Partitions.Entry> expected = log.entriesOf(segment);
            List<Partitions.Entry> read = new ArrayList<>();
            log.reader().read(segment.extents(), batch -> read.addAll(Partitions.entriesOf(batch)));
            assertThat(read).isEqualTo(expected);
            assertThat(segment.messages()).isEqualTo(expected.size());

            List<String> keys = expected.stream().map(Partitions.Entry::key).toList();
            for (int n = 0; n <= 30; n++) {
                String key = "k" + n;
                assertThat(segment.keys().find(KeyHash.of(Region.of(key.getBytes(UTF_8))), log.reader()))
                        .isEqualTo(keys.lastIndexOf(key));
            }
        }
    }

    @Property(seed = "2", tries = 100)
    void anyFlippedBitIsAnErrorThatNamesTheObject(@ForAll long seed, @ForAll @IntRange(min = 0) int bit)
            throws IOException {
        Partitions log = new Partitions(seed, 30, 20);
        Segment segment = log.segments.getFirst();
        Assume.that(segment.messages() > 0);
        String name = segment.objects().getFirst().name();
        byte[] object = log.objects.get(name);
        object[bit / 8 % object.length] ^= (byte) (1 << bit % 8);

        CellbusException damage = assertThrows(CellbusException.class, () -> {
            log.reader().read(segment.extents(), _ -> {});
            log.reader().read(segment.keys().pages());
        });
        assertThat(damage.reason()).isEqualTo(Reason.DATA_CORRUPT);
        assertThat(damage).hasMessageContaining(name);
    }

    @Test
    void aNewerFormatIsRefused() {
        assertThat(assertThrows(
                        CellbusException.class, () -> Segment.decode(0, 0, (short) (Segment.FORMAT + 1), new byte[0])))
                .hasMessageContaining("newer");
    }
}
