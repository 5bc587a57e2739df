package io.cellbus.streaming.catalog;

import static io.cellbus.platform.Futures.await;

import com.google.common.collect.Streams;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.Query;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Statement;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Which queries read which streams, and where they write. Each check has a statement that repeats it inside the
 * change's transaction. For threads that may wait.
 */
public record Links(Replica<?> replica) {
    /** The names of the queries. */
    public List<String> readersOf(Resource<?> stream) {
        return Streams.stream(await(replica.query("""
                        SELECT DISTINCT r.name FROM streaming.link l JOIN streaming.resource r ON r.id = l.query
                        WHERE l.stream = $1 ORDER BY 1
                        """, Tuple.of(stream.id()))))
                .map(row -> row.getString(0))
                .toList();
    }

    public static Statement requireUnread(Resource<?> stream) {
        return new Statement("SELECT streaming.require_unread(?1)", List.of(stream.id()));
    }

    /** {@code replaced} is the id of the query that this one takes the place of, or 0. */
    public void requireNoLoop(long workspace, long replaced, Query spec, Plan plan) {
        for (StreamSource source : plan.getSourcesList()) {
            for (String target : targets(spec, source)) {
                Row loops = await(replica.query(
                                "SELECT streaming.reaches($1, $2, $3, $4)",
                                Tuple.of(workspace, target, source.getTopic(), replaced)))
                        .iterator()
                        .next();
                if (loops.getBoolean(0)) {
                    throw Reason.INVALID_ARGUMENT.because("The query would feed itself: what it writes to \"" + target
                            + "\" comes back" + (target.equals(source.getTopic()) ? "" : ", through other queries,")
                            + " in the stream \"" + source.getStream() + "\". Write to another topic.");
                }
            }
        }
    }

    /** Replaces the query's links. The streams are as they were when it was planned. */
    public static List<Statement> connect(SavedQuery query, Function<StreamSource, Resource<?>> streams) {
        long id = query.resource().id();
        List<Statement> statements = new ArrayList<>();
        statements.add(new Statement("DELETE FROM streaming.link WHERE query = ?1", List.of(id)));
        for (StreamSource source : query.plan().getSourcesList()) {
            Resource<?> stream = streams.apply(source);
            for (String target : targets(query.spec(), source)) {
                statements.add(new Statement(
                        "SELECT streaming.connect(?1, ?2, ?3, ?4, ?5, ?6)",
                        List.of(stream.parent(), id, stream.id(), stream.version(), source.getTopic(), target)));
            }
        }
        return statements;
    }

    private static List<String> targets(Query spec, StreamSource source) {
        return List.of(spec.getInto(), QueryTopics.sideTopicOf(spec, source.getTopic()));
    }
}
