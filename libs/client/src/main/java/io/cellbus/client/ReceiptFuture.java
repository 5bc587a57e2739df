package io.cellbus.client;

import io.cellbus.api.CellbusException;
import java.util.concurrent.CompletableFuture;

/** The outcome of one message. */
final class ReceiptFuture extends CompletableFuture<Receipt> implements Waiter {
    private final boolean watched;

    ReceiptFuture(boolean watched) {
        this.watched = watched;
    }

    @Override
    public void stored(int index, int partition, long offset, boolean duplicate) {
        complete(new Receipt(partition, offset, duplicate));
    }

    @Override
    public void failed(int index, CellbusException failure) {
        completeExceptionally(failure);
    }

    @Override
    public boolean watched() {
        return watched;
    }
}
