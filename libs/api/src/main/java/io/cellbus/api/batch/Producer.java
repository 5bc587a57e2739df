package io.cellbus.api.batch;

/**
 * Who built a batch, so that a retry of it is stored once.
 *
 * @param id random and positive; 0 for a batch that is never retried; negative for one of the cell's own workers
 * @param epoch a higher one fences the lower ones of the same id
 * @param sequence counts the producer's batches in one partition, from 0; a worker's only rises, also across epochs
 */
public record Producer(long id, int epoch, long sequence) {
    public static final Producer NONE = new Producer(0, 0, 0);

    /** A partition remembers a worker for ever. */
    public boolean isWorker() {
        return id < 0;
    }
}
