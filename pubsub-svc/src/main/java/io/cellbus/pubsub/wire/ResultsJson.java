package io.cellbus.pubsub.wire;

import static io.cellbus.pubsub.wire.JsonBytes.piece;

import io.cellbus.platform.rpc.JsonReply;
import io.cellbus.pubsub.log.Publication;

/** A PublishResponse as proto3 JSON. */
public final class ResultsJson {
    private static final int BYTES_PER_RESULT = 64;
    private static final byte[] RESULTS = piece("{\"results\":[");
    private static final byte[] PARTITION = piece("{\"partition\":");
    private static final byte[] OFFSET = piece(",\"offset\":\"");
    private static final byte[] NEW = piece("\",\"duplicate\":false},");
    private static final byte[] DUPLICATE = piece("\",\"duplicate\":true},");

    private ResultsJson() {}

    public static JsonReply of(Publication stored) {
        long expectedBytes = (stored.size() + 1L) * BYTES_PER_RESULT;
        return new JsonReply(expectedBytes, () -> {
            JsonBytes json = new JsonBytes(expectedBytes).raw(RESULTS);
            stored.report((partition, offset, duplicate) -> json.raw(PARTITION)
                    .number(partition)
                    .raw(OFFSET)
                    .number(offset)
                    .raw(duplicate ? DUPLICATE : NEW));
            return json.close(']').raw('}').toBuffer();
        });
    }
}
