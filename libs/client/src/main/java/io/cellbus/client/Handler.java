package io.cellbus.client;

/** Works on a subscription's messages, on the consumer's own threads. */
@FunctionalInterface
public interface Handler {
    /** A return acknowledges the message. A throw fails this attempt; {@link RetryLater} also sets the delay. */
    void handle(Received message) throws Exception;
}
