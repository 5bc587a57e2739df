package io.cellbus.pubsub.delivery;

import com.google.common.collect.Streams;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Statement;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.catalog.ResourceRows;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.sqlclient.Tuple;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Which topics each subscription over a pattern reads. The database keeps that up. For the session's context only. */
public record BranchTable(Session session) {
    record Stored(long id, ByteString start, Resource<Topic> topic) {}

    /** The topics that the subscription would read if it were made now. */
    public Future<List<Resource<Topic>>> matching(Subscription spec) {
        return resources(
                Catalog.TOPIC,
                "WHERE workspace = $1 AND kind = 'topic' AND pubsub.reads($2, $3, name)",
                Tuple.of(spec.getWorkspace(), PatternSubscription.regexOf(spec.getTopic()), spec.getDeadLetterTopic()));
    }

    /** To run with the saving of the subscription. It does nothing for one that has its branches. */
    public static Statement creation(Resource<Subscription> saved, Map<Long, ByteString> startsByTopic) {
        JsonObject starts = new JsonObject();
        startsByTopic.forEach(
                (topic, start) -> starts.put(topic.toString(), HexFormat.of().formatHex(start.toByteArray())));
        return new Statement(
                "SELECT pubsub.add_pattern(?1, ?2, ?3, ?4)",
                List.of(
                        saved.id(),
                        PatternSubscription.regexOf(saved.spec().getTopic()),
                        saved.spec().getDeadLetterTopic(),
                        starts.encode()));
    }

    /** A topic's subscriptions in name order, those over a pattern included. An empty {@code only} asks for all. */
    public Future<List<Resource<Subscription>>> subscriptionsOn(long topic, String only, String after, int limit) {
        return resources(Catalog.SUBSCRIPTION, """
                JOIN pubsub.resource reader ON r.id = coalesce(reader.pattern, reader.id)
                WHERE reader.parent = $1 AND r.kind = 'subscription' AND $2 IN ('', r.name) AND r.name > $3
                ORDER BY r.name LIMIT $4
                """, Tuple.of(topic, only, after, (long) limit));
    }

    /** It changes whenever a branch comes or goes, or its topic changes. */
    Future<Long> catalogVersion() {
        return session.query("SELECT version FROM pubsub.catalog", Tuple.tuple())
                .map(rows -> rows.iterator().next().getLong(0));
    }

    /** The version of each branch's topic, by the branch's id. */
    Future<Map<Long, Long>> topicVersions(long subscription) {
        return session.query("""
                        SELECT b.id, (SELECT version FROM pubsub.resource WHERE id = b.parent)
                        FROM pubsub.resource b WHERE b.pattern = $1
                        """, Tuple.of(subscription))
                .map(rows ->
                        Streams.stream(rows).collect(Collectors.toMap(row -> row.getLong(0), row -> row.getLong(1))));
    }

    /** In the order of their topics' names. */
    Future<List<Stored>> read(List<Long> branches) {
        return session.query(
                        "SELECT " + ResourceRows.COLUMNS + """
                        , b.id AS branch, b.state AS start FROM pubsub.resource b JOIN pubsub.resource r ON r.id = b.parent
                        WHERE b.id = ANY ($1) ORDER BY r.name
                        """,
                        Tuple.tuple().addArrayOfLong(branches.toArray(Long[]::new)))
                .map(rows -> Streams.stream(rows)
                        .map(row -> new Stored(
                                row.getLong("branch"),
                                ByteString.copyFrom(row.getBuffer("start").getBytes()),
                                ResourceRows.of(Catalog.TOPIC, row)))
                        .toList());
    }

    private <T extends Message> Future<List<Resource<T>>> resources(Kind<T> kind, String clauses, Tuple parameters) {
        return session.query("SELECT " + ResourceRows.COLUMNS + " FROM pubsub.resource r " + clauses, parameters)
                .map(rows -> Streams.stream(rows)
                        .map(row -> ResourceRows.of(kind, row))
                        .toList());
    }
}
