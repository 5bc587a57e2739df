package io.cellbus.api.batch;

import com.google.protobuf.ByteString;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** Makes and reads batches for tests. */
final class Batches {
    private Batches() {}

    /** Every mix of fields, with payloads that cross the varints' sizes and sometimes compress. */
    static Arbitrary<List<Message>> messages() {
        Arbitrary<String> text = Arbitraries.of("", "a", "\0", "é", "語", "😀")
                .list()
                .ofMaxSize(50)
                .map(parts -> String.join("", parts));
        Arbitrary<ByteString> bytes =
                Arbitraries.bytes().array(byte[].class).ofMaxSize(200).map(ByteString::copyFrom);
        Arbitrary<ByteString> repetitive =
                Arbitraries.integers().between(0, 20_000).map(size -> ByteString.copyFrom(new byte[size]));
        Arbitrary<Message> ordinary = Combinators.combine(
                        text.map(id -> "id" + id).injectNull(0.6),
                        bytes.injectNull(0.6),
                        text.injectNull(0.6),
                        Arbitraries.oneOf(
                                Arbitraries.just(Map.<String, String>of()),
                                Arbitraries.maps(text, text).ofMaxSize(4)),
                        Arbitraries.of(Form.class),
                        Arbitraries.oneOf(bytes, repetitive),
                        bytes.injectNull(0.6))
                .as(Message::new);
        Arbitrary<Message> any =
                Arbitraries.frequencyOf(Tuple.of(5, ordinary), Tuple.of(1, bytes.map(Message::tombstone)));
        Arbitrary<Instant> due = Arbitraries.longs().between(1L << 40, 3L << 39).map(Instant::ofEpochMilli);
        return Combinators.combine(
                        any,
                        due.injectNull(0.7),
                        due.map(time -> time.plusMillis(1L << 40)).injectNull(0.7),
                        Arbitraries.of(0, 0, 0, 1, 300, Integer.MAX_VALUE))
                .as((message, deliver, expire, version) -> message.withTiming(new Timing(deliver, null, expire, null))
                        .withSchemaVersion(version))
                .list()
                .ofMinSize(1)
                .ofMaxSize(12);
    }

    static Batch of(List<Message> messages, Codec codec, Producer producer) {
        BatchBuilder builder = new BatchBuilder(0);
        messages.forEach(builder::add);
        return builder.build(codec, producer);
    }

    /** A batch with a right checksum around any bytes, as a faulty client could send. */
    static byte[] sealed(byte[] body, Codec codec, int count, int recordBytes) {
        byte[] bytes = new byte[Batch.HEADER_BYTES + body.length];
        System.arraycopy(body, 0, bytes, Batch.HEADER_BYTES, body.length);
        Batch.seal(Region.of(bytes), codec, false, count, recordBytes, Producer.NONE);
        return bytes;
    }

    static byte[] encoded(Batch batch) {
        return batch.bytes().toByteString().toByteArray();
    }

    static List<Message> messagesIn(Batch batch) {
        List<Message> messages = new ArrayList<>();
        for (RecordReader reader = batch.reader(); reader.next(); ) {
            messages.add(reader.toMessage());
        }
        return messages;
    }

    static List<Integer> offsetsIn(Batch batch) {
        List<Integer> offsets = new ArrayList<>();
        for (RecordReader reader = batch.reader(); reader.next(); ) {
            offsets.add(reader.offsetDelta());
        }
        return offsets;
    }
}
