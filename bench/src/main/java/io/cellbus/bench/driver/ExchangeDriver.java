package io.cellbus.bench.driver;

import java.util.List;
import java.util.function.Supplier;

/** A product that routes by subject. */
public interface ExchangeDriver extends Driver {
    record Route(String pattern, String topic) {}

    /** A durable topic exchange. */
    void createExchange(String exchange, List<Route> routes) throws Exception;

    void deleteExchange(String exchange) throws Exception;

    /** Takes the next subject for each message. */
    BulkSender exchangeSender(String exchange, Supplier<String> subjects, Acks acks) throws Exception;

    /** Waits until every acknowledged message is stored in all its topics. */
    void awaitRouted(String exchange) throws Exception;
}
