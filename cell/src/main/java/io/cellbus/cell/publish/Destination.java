package io.cellbus.cell.publish;

import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Topic;
import io.cellbus.cell.cli.Lookup;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.platform.Names;

/** Where publish sends its messages. Making one fails if the cell cannot be used, before any input is read. */
interface Destination {
    /** For the user. */
    String title();

    /** Called at the first message, so that an input that is refused leaves no topic behind. */
    Publisher open(PublisherOptions options);

    static Destination topic(Cellbus cell, String name) {
        return new ToTopic(cell, name, Lookup.ifFound(() -> cell.getTopic(name)).isPresent());
    }

    /** It asks for the inbox, as a publish needs no router to be up. */
    static Destination exchange(Cellbus cell, String name) {
        Names.requireChosen("exchange", name);
        cell.getTopic(ExchangeTopics.inbox(name));
        return new ToExchange(cell, name);
    }

    record ToExchange(Cellbus cell, String name) implements Destination {
        @Override
        public String title() {
            return "exchange " + name;
        }

        @Override
        public Publisher open(PublisherOptions options) {
            return cell.exchangePublisher(name, options);
        }
    }

    record ToTopic(Cellbus cell, String title, boolean existed) implements Destination {
        @Override
        public Publisher open(PublisherOptions options) {
            // A pipe may have been silent for long, and a put would reset a topic that was made meanwhile.
            if (!existed && Lookup.ifFound(() -> cell.getTopic(title)).isEmpty()) {
                create();
            }
            return cell.publisher(title, options);
        }

        private void create() {
            // Forgetting the option must not put the messages in a new topic that nobody reads.
            if (Lookup.ifFound(() -> cell.getTopic(ExchangeTopics.inbox(title))).isPresent()) {
                throw Reason.INVALID_ARGUMENT.because(title + " is an exchange, and no topic. Add --exchange.");
            }
            try {
                cell.putTopic(Topic.newBuilder().setName(title).build());
                Terminal.note("Created topic " + title + ".");
            } catch (CellbusException e) {
                throw e.reason() == Reason.PERMISSION_DENIED
                        ? Reason.NOT_FOUND.because(
                                "There is no topic " + title + ", and the token may not create it.", e)
                        : e;
            }
        }
    }
}
