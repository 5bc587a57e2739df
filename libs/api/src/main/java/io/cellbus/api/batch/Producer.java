package io.cellbus.api.batch;

/**
 * Who built a batch, so that a retry of it is stored once.
 *
 * @param id random and positive; 0 for a batch that is never retried; negative for one of the cell's own workers
 * @param epoch a higher one fences the lower ones of the same id; -1 marks a durable producer
 * @param sequence counts the producer's batches in one partition, from 0; a worker's or a durable one's only rises
 */
public record Producer(long id, int epoch, long sequence) {
    public static final Producer NONE = new Producer(0, 0, 0);

    private static final int DURABLE_EPOCH = -1;

    /** One that keeps its batches on stable storage, and may send them again after any time. */
    public static Producer durable(long id, long sequence) {
        return new Producer(id, DURABLE_EPOCH, sequence);
    }

    public boolean isDurable() {
        return id > 0 && epoch == DURABLE_EPOCH;
    }

    /** A partition remembers a worker for ever. */
    public boolean isWorker() {
        return id < 0;
    }
}
