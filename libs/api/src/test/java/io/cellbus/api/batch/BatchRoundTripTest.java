package io.cellbus.api.batch;

import static io.cellbus.api.batch.Batches.messagesIn;
import static io.cellbus.api.batch.Batches.offsetsIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class BatchRoundTripTest {
    @Provide
    Arbitrary<List<Message>> messages() {
        return Batches.messages();
    }

    @Property(seed = "1", tries = 500)
    void everyFieldComesBack(
            @ForAll("messages") List<Message> messages,
            @ForAll Codec codec,
            @ForAll long producerId,
            @ForAll int epoch,
            @ForAll long sequence) {
        Producer producer = new Producer(producerId, epoch, sequence);
        ByteString sent = Batches.of(messages, codec, producer).bytes().toByteString();
        ByteString padding = ByteString.copyFromUtf8("padding");
        ByteString rope = padding.concat(sent).concat(padding);
        byte[] surrounded = rope.toByteArray();

        assertThat(List.of(
                        Batch.parse(sent),
                        Batch.parse(rope.substring(padding.size(), padding.size() + sent.size())),
                        Batch.parse(new Region(surrounded, padding.size(), sent.size())),
                        Batch.parse(new Region(surrounded, padding.size(), sent.size()))
                                .compact()))
                .allSatisfy(batch -> {
                    assertThat(messagesIn(batch)).isEqualTo(messages);
                    assertThat(batch.count()).isEqualTo(messages.size());
                    assertThat(batch.producer()).isEqualTo(producer);
                });
    }

    @Property(seed = "2", tries = 300)
    void recutBatchesKeepTheirMessagesAndOffsets(
            @ForAll("messages") List<Message> messages, @ForAll Codec codec, @ForAll long seed) {
        Random random = new Random(seed);
        Batch batch = Batches.of(messages, codec, Producer.NONE);
        for (int round = 0; round < 3; round++) {
            BatchBuilder recut = new BatchBuilder(0);
            List<Message> kept = new ArrayList<>();
            List<Integer> offsets = new ArrayList<>();
            int offset = -1;
            for (RecordReader reader = batch.reader(); reader.next(); ) {
                if (kept.isEmpty() || random.nextInt(4) > 0) {
                    int gap = random.nextBoolean() ? 0 : random.nextInt(1 << random.nextInt(25));
                    recut.add(reader, gap);
                    kept.add(reader.toMessage());
                    offset += gap + 1;
                    offsets.add(offset);
                }
            }
            batch = Batch.parse(recut.build(codec, Producer.NONE).bytes());

            assertThat(messagesIn(batch)).isEqualTo(kept);
            assertThat(offsetsIn(batch)).isEqualTo(offsets);
        }
    }

    @Property(seed = "3")
    void aReservedFieldIsSteppedOverAndCopied(@ForAll Field field) {
        int mask = field.bit();
        // The mask as a two-byte varint, an empty or zero field, and the payload "x".
        String content = switch (field) {
            case HEADERS -> "00";
            case SCHEMA_VERSION -> "0400000001";
            default -> "0100";
        };
        byte[] record = HexFormat.of().parseHex("%02x%02x%s0178".formatted((mask | 0x80) & 0xff, mask >> 7, content));
        RecordReader original = new RecordReader(Region.of(record));
        original.next();
        BatchBuilder builder = new BatchBuilder(0);
        builder.add(original, 7);

        RecordReader copy = builder.build(Codec.NONE, Producer.NONE).reader();

        assertThat(copy.next()).isTrue();
        assertThat(copy.fieldBits()).isEqualTo(field.bit() | Field.GAP.bit());
        assertThat(copy.length(field)).isEqualTo(original.length(field));
        assertThat(copy.payloadLength()).isEqualTo(1);
        assertThat(copy.array()[copy.payloadStart()]).isEqualTo((byte) 'x');
        assertThat(copy.next()).isFalse();
    }

    @Property(seed = "4")
    void compressesOnlyWhatShrinks(@ForAll Codec codec) {
        byte[] noise = new byte[1000];
        new Random(1).nextBytes(noise);

        assertThat(Batches.of(List.of(Message.bytes(noise)), codec, Producer.NONE)
                        .codec())
                .isEqualTo(Codec.NONE);
        assertThat(Batches.of(List.of(Message.bytes(new byte[1000])), codec, Producer.NONE)
                        .codec())
                .isEqualTo(codec);
    }

    /** Stored batches outlive releases, so a change that fails this test needs a new format version. */
    @Example
    void theLayoutIsFixed() {
        Message full = Message.json("1")
                .withKey("k")
                .withId("i")
                .withSubject("s")
                .withHeader("n", "v")
                .withSource(ByteString.copyFromUtf8("o"));
        String header = "00" + "00000002" + "00000014" + "0000000000000001" + "00000002" + "0000000000000003";
        String records = "01" + "0174" + "be01" + "016b" + "0169" + "0173" + "04016e0176" + "016f" + "0131";
        byte[] checked = HexFormat.of().parseHex(header + records);
        CRC32C checksum = new CRC32C();
        checksum.update(checked);
        ByteBuffer expected = ByteBuffer.allocate(5 + checked.length)
                .put((byte) 1)
                .putInt((int) checksum.getValue())
                .put(checked);

        Batch batch = Batches.of(List.of(Message.text("t"), full), Codec.NONE, new Producer(1, 2, 3));

        assertThat(Batches.encoded(batch)).isEqualTo(expected.array());
        assertThat(Codec.values()).startsWith(Codec.NONE, Codec.LZ4, Codec.ZSTD);
        assertThat(Form.values()).startsWith(Form.BYTES, Form.TEXT, Form.JSON);
        assertThat(Arrays.toString(Field.values()))
                .startsWith("[KEY, ID, SUBJECT, HEADERS, GAP, SOURCE, TOMBSTONE, DELIVERY_TIME, EXPIRY, SCHEMA_VERSION,"
                        + " ORIGIN, TRACE_CONTEXT");
    }
}
