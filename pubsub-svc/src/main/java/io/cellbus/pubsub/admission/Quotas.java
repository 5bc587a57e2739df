package io.cellbus.pubsub.admission;

import com.google.common.collect.Streams;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Quota;
import io.cellbus.api.v1.Usage;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.List;

/** The rules of a workspace's quota, and its use so far. */
public final class Quotas {
    private Quotas() {}

    public static void requireValid(Quota quota) {
        if (quota.getStoredBytes() < 0 || quota.getMessagesPerSecond() < 0 || quota.getBytesPerSecond() < 0) {
            throw Reason.INVALID_ARGUMENT.because("A quota cannot be negative; 0 is no limit.");
        }
    }

    /** In the order of the workspaces. */
    public static Future<List<Usage>> usageOf(List<Resource<Workspace>> workspaces, Replica<?> replica) {
        Long[] ids = workspaces.stream().map(Resource::id).toArray(Long[]::new);
        return replica.query("""
                        SELECT pubsub.workspace_bytes(id), coalesce(pubsub.faded(message_rate, settled), 0)::bigint,
                               coalesce(pubsub.faded(byte_rate, settled), 0)::bigint
                        FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted(id, n)
                        LEFT JOIN pubsub.publish_rate ON workspace = id ORDER BY n
                        """, Tuple.tuple().addArrayOfLong(ids))
                .map(rows -> Streams.stream(rows)
                        .map(row -> Usage.newBuilder()
                                .setStoredBytes(row.getLong(0))
                                .setMessagesPerSecond(row.getLong(1))
                                .setBytesPerSecond(row.getLong(2))
                                .build())
                        .toList());
    }
}
