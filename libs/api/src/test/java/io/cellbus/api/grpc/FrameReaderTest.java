package io.cellbus.api.grpc;

import static io.cellbus.api.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.cellbus.api.Reason;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class FrameReaderTest {
    private static final int MAX_BYTES = 512;

    @Property(seed = "1", tries = 500)
    void anyChunkingGivesTheSameMessages(@ForAll @Size(max = 8) List<byte[]> payloads, @ForAll long seed) {
        List<BytesValue> sent =
                payloads.stream().map(ByteString::copyFrom).map(BytesValue::of).toList();
        Buffer body = Buffer.buffer();
        Set<Integer> boundaries = new HashSet<>(Set.of(0));
        sent.forEach(message ->
                boundaries.add(body.appendBuffer(Frames.encode(message)).length()));
        List<Integer> announced = new ArrayList<>();
        List<BytesValue> received = new ArrayList<>();
        FrameReader reader = new FrameReader(
                MAX_BYTES,
                announced::add,
                bytes -> received.add(Frames.decode(BytesValue.getDefaultInstance(), bytes)));

        Random random = new Random(seed);
        for (int from = 0; from < body.length(); ) {
            int to = Math.min(body.length(), from + random.nextInt(1 << random.nextInt(10)));
            reader.read(body.slice(from, to));
            assertThat(reader.inMessage()).isEqualTo(!boundaries.contains(to));
            from = to;
        }

        assertThat(received).isEqualTo(sent);
        assertThat(announced)
                .isEqualTo(sent.stream().map(BytesValue::getSerializedSize).toList());
    }

    @Example
    void announcesAMessageAtTheLimitBeforeItsBodyArrives() {
        assertThat(sizesAnnouncedBy("0000000200")).containsExactly(MAX_BYTES);
    }

    @Example
    void refusesAnOversizedOrCompressedMessageByItsPrefix() {
        assertRefused(Reason.TOO_LARGE, () -> sizesAnnouncedBy("0000000201"));
        assertRefused(Reason.TOO_LARGE, () -> sizesAnnouncedBy("00ffffffff"));
        assertRefused(Reason.UNSUPPORTED_ENCODING, () -> sizesAnnouncedBy("0100000001"));
    }

    @Example
    void namesTheTypeThatABodyIsNot() {
        assertRefused(Reason.INVALID_ARGUMENT, () -> Frames.decode(BytesValue.getDefaultInstance(), new byte[] {10, 5}))
                .withMessageContaining("google.protobuf.BytesValue");
    }

    private static List<Integer> sizesAnnouncedBy(String hex) {
        List<Integer> announced = new ArrayList<>();
        new FrameReader(MAX_BYTES, announced::add, body -> {})
                .read(Buffer.buffer(HexFormat.of().parseHex(hex)));
        return announced;
    }
}
