package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Region;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes to one topic or exchange: batched, in order within a partition, and stored once however often it must retry. Any
 * thread may call it. Futures complete on the event loop, so their callbacks must not block; they may publish. A
 * failure is a {@link CellbusException}, which says whether the message may have been stored.
 */
public final class Publisher implements AutoCloseable {
    private final SendBuffer buffer;
    private final Set<Publisher> open;

    Publisher(SendBuffer buffer, Set<Publisher> open) {
        this.buffer = buffer;
        this.open = open;
    }

    /** Copies the message into a batch, after waiting for room if the buffer is full. */
    public CompletableFuture<Receipt> publish(Message message) {
        return publish(message, true);
    }

    /**
     * For a caller that has checked the payload with {@link Payloads#requireValid}. If it is invalid after all, the
     * cell refuses the whole batch that it is in.
     */
    public CompletableFuture<Receipt> publishChecked(Message message) {
        return publish(message, false);
    }

    private CompletableFuture<Receipt> publish(Message message, boolean checkPayload) {
        ReceiptFuture receipt = new ReceiptFuture(false);
        try {
            if (checkPayload) {
                requireValidPayload(message);
            }
            buffer.add(message, receipt);
        } catch (CellbusException e) {
            buffer.refused(1, e);
            receipt.completeExceptionally(e);
        }
        return receipt;
    }

    /** Returns once the message is durable. A failure is thrown here, and not again by {@link #flush}. */
    public Receipt publishAndWait(Message message) {
        Blocking.refuseOnEventLoop("publishAndWait");
        ReceiptFuture receipt = new ReceiptFuture(true);
        requireValidPayload(message);
        buffer.add(message, receipt);
        return Blocking.await(receipt);
    }

    /**
     * Publishes the messages in order, with one future for all. If any is invalid, none is sent. A later failure has
     * each message's outcome in its problem's results.
     */
    public CompletableFuture<List<Receipt>> publishAll(List<Message> messages) {
        Message[] all = messages.toArray(Message[]::new);
        ReceiptList receipts = new ReceiptList(all.length);
        int added = 0;
        try {
            requireAllValid(all);
            while (added < all.length) {
                added = buffer.addSome(all, added, receipts);
            }
        } catch (CellbusException e) {
            buffer.refused(all.length - added, e);
            for (int index = added; index < all.length; index++) {
                receipts.failed(index, e);
            }
        }
        return receipts.result();
    }

    /** The server would refuse the whole batch for one bad payload. */
    static void requireValidPayload(Message message) {
        Limits.requireBytes("The payload", message.payload().size(), Limits.PAYLOAD_BYTES);
        if (message.form() != Form.BYTES) {
            Region payload = Region.of(message.payload());
            Payloads.requireValid(message.form(), payload.array(), payload.start(), payload.length());
        }
    }

    private static void requireAllValid(Message[] messages) {
        for (int index = 0; index < messages.length; index++) {
            try {
                requireValidPayload(messages[index]);
                BatchBuilder.requireValidFields(messages[index]);
            } catch (CellbusException e) {
                throw e.at("messages[" + index + "]");
            }
        }
    }

    /** Waits until every earlier message is stored or has failed, and throws if any failed since the last flush. */
    public void flush() {
        Blocking.refuseOnEventLoop("flush");
        buffer.flush();
    }

    void beginClosing() {
        buffer.beginClosing();
    }

    /** Flushes, and throws like {@link #flush}. What is left when nothing settles for the close timeout fails. */
    @Override
    public void close() {
        Blocking.refuseOnEventLoop("close");
        buffer.beginClosing();
        try {
            buffer.flush();
        } finally {
            buffer.abandon();
            open.remove(this);
        }
    }
}
