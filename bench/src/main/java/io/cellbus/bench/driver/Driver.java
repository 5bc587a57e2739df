package io.cellbus.bench.driver;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** One product's client, as the loads use it. One thread calls it. Every topic has one partition. */
public interface Driver extends Party {
    /** The largest batch that a client may build. */
    int BATCH_BYTES = 256 * 1024;

    /** What a batching client may hold unacknowledged. */
    int BUFFER_BYTES = 32 * 1024 * 1024;

    /** What a reader asks for at once; in the Cellbus client it is fixed. */
    int FETCH_BYTES = 2 * 1024 * 1024;

    /** Messages in flight to a queue's consumer, and from a publisher whose client has no buffer of its own. */
    int WINDOW = 10_000;

    /** What a NATS or RabbitMQ consumer asks for at once. Both are slower when it is the whole window. */
    int PREFETCH = 2_000;

    /** Any one wait that lasts this long fails the run. */
    Duration PATIENCE = Duration.ofMinutes(5);

    void createTopics(List<String> topics) throws Exception;

    void deleteTopics(List<String> topics) throws Exception;

    /** How many messages the server says that the topic holds. */
    long stored(String topic) throws Exception;

    BulkSender bulkSender(String topic, Acks acks) throws Exception;

    /** One client, shared by all the topics. */
    AwaitingSender awaitingSender(List<String> topics) throws Exception;

    /** Reads from the start until the tally is full. */
    void read(String topic, Tally tally) throws Exception;

    /**
     * Receives and acknowledges each message until the tally is full.
     *
     * @return the {@link System#nanoTime} at which the server confirmed the last acknowledgement
     */
    long drain(String topic, Tally tally) throws Exception;

    /** Publishes through the asynchronous API, and blocks only while its window is full. For one thread. */
    interface BulkSender extends AutoCloseable {
        void send(byte[] payload) throws Exception;

        /** Sends what is still waiting for a batch to fill. */
        default void flush() throws Exception {}

        @Override
        default void close() throws IOException {}
    }

    /** Each topic has one calling thread at a time. */
    interface AwaitingSender extends AutoCloseable {
        void sendAndWait(int topic, byte[] payload) throws Exception;

        @Override
        default void close() throws IOException {}
    }

    /** Has one request in flight, for one thread. Payloads are JSON. */
    interface BatchCaller extends AutoCloseable {
        int MESSAGES = 500;

        /** Returns how many messages the server acknowledged. */
        int publish(List<byte[]> payloads) throws Exception;

        /** Takes one batch without waiting, and acknowledges it. Returns its size. */
        int pullAndAck(Tally tally) throws Exception;

        @Override
        default void close() throws IOException {}
    }
}
