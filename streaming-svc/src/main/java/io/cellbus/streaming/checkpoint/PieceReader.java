package io.cellbus.streaming.checkpoint;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.platform.Futures;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads entries back in order, a few pieces at a time. It blocks. */
final class PieceReader {
    private final CheckpointStore store;
    private final boolean output;
    private Iterator<Piece> page = Collections.emptyIterator();

    PieceReader(CheckpointStore store, boolean output) {
        this.store = store;
        this.output = output;
    }

    /** The stream must be read to its end before the next entry's. */
    InputStream open(long entry) {
        return new SequenceInputStream(Iterators.asEnumeration(new AbstractIterator<InputStream>() {
            private int number;
            private boolean ended;

            @Override
            protected @Nullable InputStream computeNext() {
                if (ended) {
                    return endOfData();
                }
                Region content = contentOf(entry, number++);
                ended = PieceWriter.isLast(content);
                return content.toByteString().newInput();
            }
        }));
    }

    private Region contentOf(long entry, int number) {
        if (!page.hasNext()) {
            page = Futures.await(store.read(output, entry, number)).iterator();
        }
        Piece piece = Iterators.getNext(page, null);
        if (piece == null || piece.entry() != entry || piece.number() != number) {
            throw Reason.DATA_CORRUPT.because("The checkpoint is damaged. A piece of it is missing.");
        }
        return Piece.unpack(piece.data());
    }
}
