package io.cellbus.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionerTest {
    private static final Message PLAIN = Message.text("payload");

    /** Well-known values of MurmurHash3 x86 32-bit with seed 0, which clients in other languages must reproduce. */
    @ParameterizedTest
    @CsvSource({
        "'', 00000000",
        "00000000, 2362f9de",
        "ffffffff, 76293b50",
        "21, 72661cf4",
        "2143, a0f7b07a",
        "214365, 7e4a8634",
        "21436587, f55b516b",
        "68656c6c6f, 248bfa47"
    })
    void takesTheUnsignedHashModuloThePartitions(String keyHex, String hashHex) {
        ByteString key = ByteString.fromHex(keyHex);
        byte[] surrounded = HexFormat.of().parseHex("aa" + keyHex + "bb");

        for (int partitions : List.of(1, 3, 16, 1000, Integer.MAX_VALUE)) {
            long expected = Long.parseLong(hashHex, 16) % partitions;
            assertThat(Partitioner.partitionOf(PLAIN.withKey(key), partitions)).isEqualTo(expected);
            assertThat(Partitioner.partitionOf(surrounded, 1, key.size(), partitions))
                    .isEqualTo(expected);
        }
    }

    @Test
    void prefersTheKeyThenTheSourceThenTheId() {
        int ofHello = 0x248bfa47 % 1000;
        Message others = PLAIN.withId("other").withSource(ByteString.copyFromUtf8("other"));

        assertThat(List.of(
                        others.withKey("hello"),
                        others.withSource(ByteString.copyFromUtf8("hello")),
                        PLAIN.withId("hello")))
                .allMatch(message -> Partitioner.partitionOf(message, 1000) == ofHello);
    }

    @Test
    void letsAMessageWithNoneOfThemGoAnywhere() {
        assertThat(Partitioner.partitionOf(PLAIN, 2)).isEqualTo(Partitioner.ANY);
    }
}
