package io.cellbus.streaming.checkpoint;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Limits;
import io.cellbus.api.batch.Region;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Cuts a stream into pieces. It stages all but the last few, which go with the commit. It may block. */
final class PieceWriter extends OutputStream {
    private static final int PIECE_BYTES = 256 * Limits.KIB;
    private static final int PIECES_PER_WRITE = 24;

    private final CheckpointStore store;
    private final boolean output;
    private final long entry;
    private final ByteString.Output open = ByteString.newOutput();
    private List<Piece> pieces = new ArrayList<>();
    private Future<?> staged = Future.succeededFuture();
    private int count;
    private long bytes;

    PieceWriter(CheckpointStore store, boolean output, long entry) {
        this.store = store;
        this.output = output;
        this.entry = entry;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] array, int start, int length) {
        for (int done = 0; done < length; ) {
            int part = Math.min(length - done, PIECE_BYTES - open.size());
            if (part == PIECE_BYTES) {
                add(UnsafeByteOperations.unsafeWrap(array, start + done, part));
            } else {
                open.write(array, start + done, part);
            }
            if (open.size() == PIECE_BYTES) {
                cut();
            }
            done += part;
        }
        bytes += length;
    }

    private void cut() {
        add(open.toByteString());
        open.reset();
    }

    private void add(ByteString content) {
        if (pieces.size() == PIECES_PER_WRITE) {
            Futures.await(staged);
            staged = store.stage(pieces);
            pieces = new ArrayList<>();
        }
        pieces.add(Piece.of(output, entry, count++, content));
    }

    /** The pieces that are not staged. The last is short, which tells a reader that none is missing. */
    List<Piece> finish() {
        cut();
        Futures.await(staged);
        return pieces;
    }

    static boolean isLast(Region content) {
        return content.length() < PIECE_BYTES;
    }

    long bytes() {
        return bytes;
    }

    /** Waits for a write under way, so that none lands after its writer has given up. */
    @Override
    public void close() {
        Futures.await(staged.otherwiseEmpty());
    }
}
