package io.cellbus.api.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.v1.AppendRequest;
import java.nio.ByteBuffer;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FramesTest {
    @Property(tries = 200, seed = "2")
    void aFrameIsItsPrefixAndProtobufsOwnBytes(@ForAll long seed) {
        Random random = new Random(seed);
        AppendRequest.Builder request = AppendRequest.newBuilder();
        for (int i = random.nextInt(30); i >= 0; i--) {
            byte[] batch = new byte[random.nextInt(1 << random.nextInt(17))];
            random.nextBytes(batch);
            request.addAppendsBuilder()
                    .setTopic("é".repeat(random.nextInt(1500)))
                    .setBatch(ByteString.copyFrom(batch));
        }
        byte[] body = request.build().toByteArray();

        assertThat(Frames.encode(request.build()).getBytes())
                .isEqualTo(ByteBuffer.allocate(Frames.PREFIX_BYTES + body.length)
                        .put((byte) 0)
                        .putInt(body.length)
                        .put(body)
                        .array());
    }
}
