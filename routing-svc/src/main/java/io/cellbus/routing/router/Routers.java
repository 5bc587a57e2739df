package io.cellbus.routing.router;

import com.google.protobuf.ByteString;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.RouterNotes;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.relay.Relay;
import io.cellbus.platform.relay.Relays;
import io.cellbus.platform.service.Neighbour;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.routing.catalog.Kinds;
import io.cellbus.routing.topology.Topologies;
import io.micrometer.core.instrument.MeterRegistry;

/** The state that lasts as long as one session of this replica: the topologies, and a relay for each exchange. */
public record Routers(Topologies topologies, Relays relays) {
    record Shared(Topologies topologies, Principals principals, MeterRegistry metrics) implements Relays.Blueprint {
        @Override
        public Relays.Wiring wiringOf(String exchange) {
            return new Relays.Wiring(
                    ExchangeTopics.inbox(exchange), ExchangeTopics.router(exchange), ExchangeTopics.dead(exchange));
        }

        @Override
        public Relay.Resumption derivationOf(ResourceWorkers.Assignment exchange) {
            return (notes, incarnation) -> new Router(exchange, this, notesOf(notes), incarnation);
        }
    }

    public static Routers start(Session session, Neighbour pubsub, Principals principals, MeterRegistry metrics) {
        Shared shared = new Shared(new Topologies(session), principals, metrics);
        return new Routers(shared.topologies(), new Relays(session, pubsub, Kinds.EXCHANGE, shared, metrics));
    }

    public static RouterNotes notesOf(ByteString encoded) {
        return Frames.decode(RouterNotes.getDefaultInstance(), encoded.toByteArray());
    }
}
