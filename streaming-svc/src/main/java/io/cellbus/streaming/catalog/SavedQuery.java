package io.cellbus.streaming.catalog;

import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StoredQuery;
import io.cellbus.api.v1.Query;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.resource.Resource;
import java.util.List;
import java.util.Optional;

/** One version of a stored query. */
public record SavedQuery(Resource<StoredQuery> resource, Query spec) {
    public static SavedQuery of(Resource<StoredQuery> resource) {
        return new SavedQuery(
                resource,
                Frames.decode(
                        Query.getDefaultInstance(), resource.spec().getSpec().toByteArray()));
    }

    public StoredQuery stored() {
        return resource.spec();
    }

    public Plan plan() {
        return stored().getRun().getPlan();
    }

    /** Where the messages go that it rejects from a topic. */
    public String sideTopicOf(String topic) {
        return QueryTopics.sideTopicOf(spec, topic);
    }

    public List<String> sideTopics() {
        return QueryTopics.sideTopics(spec, plan());
    }

    /** The first grant that it needs and these lack, such as {@code CONSUME on "orders"}. */
    public Optional<String> missingGrant(Grants grants) {
        return QueryTopics.missingGrant(spec, plan(), grants);
    }
}
